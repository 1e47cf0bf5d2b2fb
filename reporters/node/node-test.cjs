// A reporter of our own would clash with the user's --test-reporter, so this listens to the events inside the process.
const { resolve } = require('node:path');
const { claim, describeError, narrowing, quietly } = require('./report.cjs');

/** For a process that `node --test` started to run one file. Returns what to do with its stream, if it gets one. */
function watchFile(file) {
  if (narrowing()?.(file) === false) process.exit(0);
  const report = claim();
  if (!report) return () => {};
  let [isWatched, hasFailure, crash] = [false, false, undefined];
  report();
  report.ifKilled({ status: 'broken', file, titles: [], message: 'Its process was killed, or ran out of time.' });
  process.on('uncaughtExceptionMonitor', (error) => {
    crash ??= error;
  });
  process.on(
    'exit',
    quietly((code) => {
      if (code === 0 || hasFailure) return;
      report({ status: 'broken', file, titles: [], message: describeError(crash ?? `It exited with ${code}.`) });
    }),
  );
  return (stream) => {
    if (isWatched) return;
    isWatched = true;
    listen(stream, (result) => {
      hasFailure ||= result.status === 'failed' || result.status === 'broken';
      report({ ...result, file });
    });
  };
}

/** For a test file that is run directly, or a script that calls `run()`. */
function watchStream(stream) {
  const report = claim();
  if (!report) return;
  report();
  listen(stream, report);
}

function listen(stream, report) {
  const titles = [];
  const onEnd = (hasPassed) =>
    quietly(({ name, nesting, file, skip, todo, details: { type, error } }) => {
      const isFile = nesting === 0 && resolve(name) === file;
      const isTest = type !== 'suite' && !isFile;
      const result = { file, titles: isFile ? [] : [...titles.slice(0, nesting), name], name };
      const message = error && describeError(error.cause ?? error);
      if ([skip, todo].some((mark) => mark !== undefined && mark !== false)) report({ ...result, status: 'skipped' });
      else if (hasPassed || error?.failureType === 'subtestsFailed') {
        if (isTest) report({ ...result, status: 'passed' });
      } else {
        const hasRun = isTest && error?.failureType !== 'cancelledByParent';
        report({ ...result, status: hasRun ? 'failed' : 'broken', message });
      }
    });
  stream.on('test:start', ({ name, nesting }) => {
    titles[nesting] = name;
  });
  stream.on('test:pass', onEnd(true)).on('test:fail', onEnd(false));
}

module.exports = { watchFile, watchStream };

//# sourceURL=tillgreen:node-test
