// What the system's sandbox adds to each command of a run.
import assert from 'node:assert/strict';
import { median, timed } from './support/measure.js';

const COMMANDS = 100;
const PAIRS = 5;

export default {
  async 'the sandbox, for each command'(box) {
    // With more tools installed, there are more caches to mount.
    for (const name of ['pnpm', 'uv', 'cargo', 'go']) box.program(name, '');
    const setup = Array.from({ length: COMMANDS }, (_, index) => `: ${index}`);
    const time = (sandbox) => {
      box.goal({ sandbox, setup, tasks: [{ id: 'A', done_when: [{ file_exists: 'A.txt' }] }] });
      return timed(() => box.cli(0, ['preflight', 'goal.yaml', '--agent-command', 'true']));
    };
    const added = [];
    for (let pair = 0; pair < PAIRS; pair++) added.push((await time('required')) - (await time('off')));
    assert.ok(box.exists(`${box.home}/.cargo/registry`), 'no command ran in the sandbox');
    return { value: (median(added) * 1000) / COMMANDS, unit: 'ms', limit: 20 };
  },
};
