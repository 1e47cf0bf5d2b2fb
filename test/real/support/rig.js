// Real agent programs in a sandbox: its empty environment and throwaway HOME, and no network but loopback.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ProcessTree } from '../../../src/process/process-tree.ts';
import { test as sandboxTest } from '../../support/sandbox.js';
import { install } from './install.js';
import { loopbackOnly } from './namespace.js';

/** `test('…', ({ box, rig }) => …)` */
export const test = sandboxTest.extend({
  rig: async ({ box, task }, use) => {
    assert.ok(
      task.file.name === 'test/real/agents.test.js' && !task.concurrent,
      'Real agent programs run one at a time. Put this test in test/real/agents/, and do not make it concurrent.',
    );
    // A test that fails half-way must not leave an agent running.
    const tree = ProcessTree.begin();
    await use(new Rig(box, tree.marks));
    await tree.end();
  },
});

class Rig {
  #box;
  #marks;
  #runs = 0;

  constructor(box, marks) {
    this.#box = box;
    this.#marks = marks;
  }

  /**
   * Runs `command` with the real `agents` on its PATH, while the model server plays `steps` (see model-server/server.js).
   * The agents are on the PATH of this command alone, so that nothing can start one outside the isolation.
   * Gives what `box.exec` gives, and the `requests` that took a step.
   */
  async run(command, { agents = [], steps = [], input, env } = {}) {
    const box = this.#box;
    const folder = path.join(box.root, `real-${++this.#runs}`);
    const [bin, job, log] = ['bin', 'job.json', 'requests.jsonl'].map((name) => path.join(folder, name));
    box.write({ [job]: { command, agents, steps, log }, [log]: '' });
    fs.mkdirSync(bin);
    for (const name of agents) fs.symlinkSync(install(name), path.join(bin, name));

    const inside = [...loopbackOnly(), process.execPath, path.join(import.meta.dirname, 'inside.js'), job];
    const PATH = [bin, box.bin].join(path.delimiter);
    const result = await box.start(inside, { input, env: { ...this.#marks, PATH, ...env } }).ended;
    const lines = box.read(log).split('\n').filter(Boolean);
    return { ...result, requests: lines.map((line) => JSON.parse(line)).filter((request) => request.step) };
  }
}

/** Every string in a request's body, whatever its wire format: all that the model was told. */
export function textOf(request) {
  const strings = (value) => (value && typeof value === 'object' ? Object.values(value).flatMap(strings) : [value]);
  return strings(request.body)
    .filter((value) => typeof value === 'string')
    .join('\n');
}
