// How soon further worktrees are ready, and with how many installs. It needs the npm registry, or a warm cache.
import fs from 'node:fs';
import path from 'node:path';
import { fileTask, findProgram, packageRoot } from '../test/support/plain-sandbox.js';
import { span, taskIds } from './support/measure.js';
import { lendToolchains } from './support/toolchains.js';

/** The seconds of set-up in the worktree that is ready first, and from then until those that waited for it are ready. */
function setUpTimes(box) {
  box.goal({ jobs: 2, gates: ['true'], tasks: ['a', 'b'].map((id) => fileTask(id)) });
  box.agent('signal $T; await a; await b; touch $T.txt');
  box.run(0);
  const events = box.read('.tillgreen/goals/g/journal.jsonl').split('\n').filter(Boolean).map(JSON.parse);
  const ready = events.filter(({ type }) => ['tip-checked', 'prepared'].includes(type));
  const [first, last] = [ready[0], ready.at(-1)];
  return [
    first.spent.find(({ use }) => use === 'setup').ms / 1000,
    (Date.parse(last.at) - Date.parse(first.at)) / 1000,
  ];
}

function withOurPackages(box) {
  lendToolchains(box);
  const own = (name) => JSON.parse(fs.readFileSync(path.join(packageRoot, name), 'utf8'));
  box.write({
    '.gitignore': 'node_modules\n',
    'package.json': { ...own('package.json'), scripts: {}, bin: undefined },
    'package-lock.json': own('package-lock.json'),
  });
}

export default {
  "a second worktree with this project's packages"(box) {
    withOurPackages(box);
    const [first, second] = setUpTimes(box);
    const detail = `${span(second)} against ${span(first)}`;
    return { value: second / first, unit: 'x', of: 'the first', limit: 0.2, detail };
  },

  'installs for 6 workers'(box) {
    withOurPackages(box);
    const npm = findProgram('npm');
    box.program('npm', `case $1 in ci | install) echo >>"$NOTES/installs" ;; esac; exec '${npm}' "$@"`);
    const ids = taskIds(6);
    box.goal({ jobs: 6, gates: ['test -d node_modules'], tasks: ids.map((id) => fileTask(id)) });
    box.agent(`signal $T; for other in ${ids.join(' ')}; do await $other; done; touch $T.txt`);
    box.run(0);
    return { value: box.note('installs').length, unit: 'installs', limit: 2 };
  },
};
