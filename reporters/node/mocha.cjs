// Listens to the events of Mocha's runner, whichever reporter the user chose, and under --parallel too.
const { createRequire } = require('node:module');
const { claim, describeError, narrowing, quietly } = require('./report.cjs');

module.exports = (script) => {
  const loaded = createRequire(script)(script.replace(/(?<=[\\/]mocha)[\\/](bin|lib[\\/]cli)[\\/][^\\/]+$/, ''));
  const { prototype } = loaded.Runner ?? loaded.default.Runner;
  const isWanted = narrowing();
  let owner;
  let report;
  const observe = quietly((runner, event, test, error) => {
    // Not before the start, since Mocha starts itself anew when it is given options for Node.
    if (event === 'start' && !owner) {
      [owner, report] = [runner, claim()];
      report?.();
      // Every file has loaded by now, so what they set up for each other is there.
      for (const kind of report && isWanted ? ['suites', 'tests'] : [])
        runner.suite[kind] = runner.suite[kind].filter(({ file }) => isWanted(file));
    }
    const status = { pass: runner._opts?.dryRun ? 'skipped' : 'passed', fail: 'failed', pending: 'skipped' }[event];
    if (!report || runner !== owner || !status) return;
    report({
      status: status === 'failed' && test.type !== 'test' ? 'broken' : status,
      file: test.file ?? undefined,
      titles: test.titlePath(),
      name: test.title,
      message: error && describeError(error),
    });
  });
  const { emit } = prototype;
  prototype.emit = function (...args) {
    observe(this, ...args);
    return emit.apply(this, args);
  };
};

//# sourceURL=tillgreen:mocha
