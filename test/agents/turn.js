import fs from 'node:fs';
import path from 'node:path';
import { StreamedOutput } from '../../src/agents/streaming.ts';

/** Starts one turn of `agent` in the sandbox. `events` grows as it works. */
export function startTurn(agent, box, more = {}) {
  const events = [];
  const stop = new AbortController();
  const result = agent.run({
    goal: 'g',
    tasks: ['a'],
    attempt: 1,
    role: 'worker',
    prompt: 'Do it.',
    cwd: box.repo,
    env: box.env,
    signal: stop.signal,
    emit: (event) => events.push(event),
    ...more,
  });
  return { events, result, abort: () => stop.abort() };
}

export const streamFile = (name, file) => path.join(import.meta.dirname, '../fixtures/streams', name, `${file}.jsonl`);

/** The lines of a stream in test/fixtures. */
export const captured = (name, file) => fs.readFileSync(streamFile(name, file), 'utf8').trimEnd().split('\n');

/**
 * Feeds an adapter what its program would print, with no process. A line is text or an object. `graceMs` is how long
 * the program would have been left to run after that; `code: null` stands for its being ended.
 */
export function play(adapter, lines, { code = 0, stderr, ...turn } = {}) {
  const events = [];
  const output = new StreamedOutput(adapter, { role: 'worker', emit: (event) => events.push(event), ...turn });
  if (stderr) output.write(`${stderr}\n`, 'stderr');
  output.write(lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\n'), 'stdout');
  const { graceMs } = output;
  return { events, graceMs, result: output.end(code === null ? { how: 'aborted' } : { how: 'exited', code }) };
}
