// `--json` would clash with the user's own, and move output. So this reads what Jest's `runCLI` returns.
const Module = require('node:module');
const { claim, narrowing, quietly } = require('./report.cjs');

module.exports = () => {
  const isWanted = narrowing();
  const report = claim();
  if (!report) return;
  const load = Module._load;
  Module._load = function (request, ...rest) {
    const loaded = load.call(this, request, ...rest);
    if (isWanted && /@jest[\\/]test-sequencer/.test(request)) quietly(narrow)(loaded, isWanted);
    if (request !== '@jest/core' || !loaded.runCLI) return loaded;
    const runCLI = async (...args) => {
      // Another package of a monorepo has none of the files.
      if (isWanted) args[0] = { ...args[0], passWithNoTests: true };
      const ended = await loaded.runCLI(...args);
      quietly(reportAll)(ended, report);
      return ended;
    };
    return { ...loaded, runCLI };
  };
};

/** Jest runs the files that its sequencer returns. */
function narrow({ default: { prototype } }, isWanted) {
  const { sort } = prototype;
  prototype.sort = function (tests) {
    return sort.call(
      this,
      tests.filter(({ path }) => isWanted(path)),
    );
  };
}

function reportAll({ results, globalConfig }, report) {
  if (globalConfig.listTests) return;
  report();
  for (const { testFilePath: file, displayName, testResults, testExecError, failureMessage } of results.testResults) {
    const project = displayName ? [`[${displayName.name}]`] : [];
    if (testExecError) report({ status: 'broken', file, titles: project, message: failureMessage });
    for (const { ancestorTitles, title, status, failureMessages } of testResults) {
      report({
        status: status === 'passed' || status === 'failed' ? status : 'skipped',
        file,
        titles: [...project, ...ancestorTitles, title],
        name: title,
        message: failureMessages.join('\n'),
      });
    }
  }
}

//# sourceURL=tillgreen:jest
