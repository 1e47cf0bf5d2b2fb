// NODE_OPTIONS loads this into every Node process of a check, so it does little unless that is a test runner.
// No reporter changes what a runner does, unless the run is narrowed, and one that cannot attach stays silent.
try {
  if (process.env.TILLGREEN_RESULTS) attach();
} catch {}

function attach() {
  const script = process.argv[1] ?? '';
  const real = /vitest|jest|mocha|react-scripts/.test(script) ? realPathOf(script) : '';
  const isAt = (pattern) => pattern.test(real.replaceAll('\\', '/'));

  if (process.env.NODE_TEST_CONTEXT) onTestsStream(require('./node-test.cjs').watchFile(script));
  else if (isAt(/\/vitest\/vitest\.mjs$/)) require('./vitest.cjs')(real);
  else if (isAt(/\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/)) require('./jest.cjs')();
  else if (isAt(/\/mocha\/(bin\/_?mocha|lib\/cli\/cli)(\.[cm]?js)?$/)) require('./mocha.cjs')(real);
  else if (startsTestFiles()) require('./report.cjs').announce();
  else onTestsStream((stream) => require('./node-test.cjs').watchStream(stream));
}

function realPathOf(script) {
  try {
    return require.resolve(script);
  } catch {
    return '';
  }
}

/** `node --test` runs each file in a process of its own, which reports for itself. */
function startsTestFiles() {
  return process.execArgv.includes('--test') && !/test-isolation[= ]none/.test(process.execArgv.join(' '));
}

/** node:test does not export its stream of events, but like every emitter it passes through `init`. */
function onTestsStream(listener) {
  const EventEmitter = require('node:events');
  const { init } = EventEmitter;
  EventEmitter.init = function (...args) {
    const result = init.apply(this, args);
    try {
      if (this.constructor.name === 'TestsStream') listener(this);
    } catch {}
    return result;
  };
}

// Each file here ends by giving itself a name that is no path, which keeps it out of reports of coverage.
//# sourceURL=tillgreen:preload
