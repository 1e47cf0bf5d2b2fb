// `--json` would clash with the user's own, and move output. So this reads what Jest's `runCLI` returns.
const Module = require('node:module');
const { claim, quietly } = require('./report.cjs');

module.exports = () => {
  const report = claim();
  if (!report) return;
  const load = Module._load;
  Module._load = function (request, ...rest) {
    const loaded = load.call(this, request, ...rest);
    if (request !== '@jest/core' || !loaded.runCLI) return loaded;
    const runCLI = async (...args) => {
      const ended = await loaded.runCLI(...args);
      quietly(reportAll)(ended, report);
      return ended;
    };
    return { ...loaded, runCLI };
  };
};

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
