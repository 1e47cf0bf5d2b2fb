const { appendFileSync, readFileSync, realpathSync, unlinkSync } = require('node:fs');
const { join } = require('node:path');
const { isMainThread } = require('node:worker_threads');

/**
 * Makes this process the one that reports, and returns a function that writes one `Result` of src/test-results/.
 * Runners that its tests start then find no folder to report to. Undefined if this is such a runner.
 */
function claim() {
  const folder = process.env.TILLGREEN_RESULTS;
  if (!folder || !isMainThread) return undefined;
  delete process.env.TILLGREEN_RESULTS;
  const others = process.env.NODE_OPTIONS?.replace(` --require ${JSON.stringify(join(__dirname, 'preload.cjs'))}`, '');
  if (others) process.env.NODE_OPTIONS = others;
  else delete process.env.NODE_OPTIONS;

  // Tests may replace any global, so these are taken now.
  const file = join(folder, `${Date.now()}-${process.pid}.jsonl`);
  const { stringify } = JSON;
  const report = quietly((result) => appendFileSync(file, result ? `${stringify(result)}\n` : ''));
  /** For a result that stands only if this process is killed. */
  report.ifKilled = quietly((result) => {
    const presumed = `${file}.killed.jsonl`;
    appendFileSync(presumed, stringify(result));
    process.on(
      'exit',
      quietly(() => unlinkSync(presumed)),
    );
  });
  return report;
}

/** Where only some test files are to run, a function that says whether a file is one. To be asked before `claim`. */
function narrowing() {
  try {
    const files = new Set(JSON.parse(readFileSync(join(process.env.TILLGREEN_RESULTS, 'only-node.json'), 'utf8')));
    return (file) => {
      try {
        return files.has(realpathSync.native(file));
      } catch {
        return true;
      }
    };
  } catch {
    return undefined;
  }
}

/** For a runner whose tests report from processes of their own. If it starts none, this shows that no test ran. */
function announce() {
  appendFileSync(join(process.env.TILLGREEN_RESULTS, 'started.jsonl'), '');
}

/** A fault of ours must never reach the runner. */
function quietly(action) {
  return (...args) => {
    try {
      action(...args);
    } catch {}
  };
}

function describeError(error) {
  const message = String(error?.message ?? error ?? '');
  const frames = String(error?.stack ?? '').match(/^\s+at .*$/gm) ?? [];
  return [error?.name ? `${error.name}: ${message.trimEnd()}` : message, ...frames].join('\n');
}

module.exports = { announce, claim, describeError, narrowing, quietly };

//# sourceURL=tillgreen:report
