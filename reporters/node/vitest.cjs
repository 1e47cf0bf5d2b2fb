// `--reporter` would replace the configured reporters. So this gets hold of Vitest's state, and reads it at the end.
const Module = require('node:module');
const { dirname, join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { claim, describeError, narrowing, quietly } = require('./report.cjs');

module.exports = (script) => {
  const isWanted = narrowing();
  const report = claim();
  if (!report || ['list', 'bench'].includes(process.argv[2])) return;
  let vitest;
  const keep = (instance) => {
    vitest ??= instance;
  };
  // The program waits, since its modules can only be loaded asynchronously.
  const { runMain } = Module;
  Module.runMain = (...args) => {
    const start = () => runMain(...args);
    findInstance(script, keep, isWanted).then(start, start);
  };
  process.on(
    'exit',
    quietly(() => reportAll(vitest.state, report)),
  );
};

/** Every built-in reporter is handed the instance, and so is the sequencer, for a project that uses none of them. */
async function findInstance(script, keep, isWanted) {
  const load = (name) => import(pathToFileURL(join(dirname(script), 'dist', name)).href);
  const api = await load('node.js');
  const { ReportersMap } = api.ReportersMap ? api : await load('reporters.js');
  for (const { prototype } of Object.values(ReportersMap)) before(prototype, 'onInit', (_, instance) => keep(instance));
  before(api.BaseSequencer.prototype, 'sort', (sequencer) => keep(sequencer.ctx));
  if (isWanted) narrow(api.BaseSequencer.prototype, isWanted);
}

/** Vitest runs the files that its sequencer returns. Before version 2, each is a project and a path. */
function narrow(prototype, isWanted) {
  const { sort } = prototype;
  prototype.sort = function (files) {
    // Another package of a monorepo has none of them.
    this.ctx.config.passWithNoTests = true;
    return sort.call(
      this,
      files.filter((file) => isWanted(file.moduleId ?? file[1])),
    );
  };
}

function before(prototype, method, action) {
  const original = prototype[method];
  if (!original) return;
  prototype[method] = function (...args) {
    action(this, ...args);
    return original.apply(this, args);
  };
}

function reportAll(state, report) {
  const explain = (error) => describeError(error).replace(/$/m, () => (error?.diff ? `\n${error.diff}` : ''));
  const visit = (task, file, titles) => {
    const { state: end, errors = [] } = task.result ?? {};
    const message = errors.map(explain).join('\n');
    const status = { pass: 'passed', fail: 'failed' }[end] ?? 'skipped';
    if (!task.tasks) report({ status, file, titles, name: task.name, message });
    else if (status === 'failed' && errors.length > 0) report({ status: 'broken', file, titles, message });
    for (const child of task.tasks ?? []) visit(child, file, [...titles, child.name]);
  };
  report();
  for (const file of state.getFiles()) visit(file, file.filepath, file.projectName ? [`[${file.projectName}]`] : []);
  for (const error of state.getUnhandledErrors())
    report({ status: 'broken', file: error?.VITEST_TEST_PATH, titles: ['unhandled error'], message: explain(error) });
}

//# sourceURL=tillgreen:vitest
