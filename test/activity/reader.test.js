// A goal's activity, read from a journal's events, logs and commits that are made by hand.

import { expect } from 'vitest';
import { ActivityReader } from '../../src/activity/reader.ts';
import { Project } from '../../src/journal/project.ts';
import { editsPerFile } from '../../src/views/activity.ts';
import { historyOf } from '../../src/views/history.ts';
import { test } from '../support/sandbox.js';

function night(box) {
  const [events, folder] = [[], box.path('.git/goal')];
  const at = () => new Date(events.length * 1000).toISOString();
  const record = (event) => events.push({ ...event, seq: events.length + 1, at: at() });
  const log = (task, seq, ...lines) =>
    box.write({ [`${folder}/logs/${task}/${seq}-agent.jsonl`]: lines.map((line) => JSON.stringify(line)).join('\n') });
  record({ type: 'run-started' });
  const begin = (task, commit = 'none') => {
    record({ type: 'task-picked', task, tasks: [task], worker: 1 });
    record({ type: 'prepared', task, base: commit, commit });
    return record({ type: 'turn-started', task, attempt: 1 });
  };
  return { events, folder, record, log, begin, reader: new ActivityReader(new Project(box.repo)) };
}

const says = (text) => ({ type: 'text', text });
const texts = (items) => items.map(({ text }) => text);

test('a file in the diff counts once, unless a tool call has changed it', async ({ box }) => {
  const { events, folder, record, log, begin, reader } = night(box);
  const edit = (detail, ok) => [
    { type: 'tool-call', id: detail, name: 'Edit', detail },
    { type: 'tool-result', id: detail, ok },
  ];
  log('T1', begin('T1', box.git('rev-parse', 'HEAD')), ...edit('told.js', true), ...edit('by-sed.js', false));
  expect(await reader.goal(folder, historyOf(events))).toHaveLength(2);

  box.commit({ 'told.js': '1', 'by-sed.js': '2', 'untold.js': '3' });
  record({ type: 'captured', task: 'T1', commit: box.git('rev-parse', 'HEAD') });
  expect(editsPerFile(await reader.goal(folder, historyOf(events)))).toMatchObject([
    { path: 'by-sed.js', edits: 1, failed: 1 },
    { path: 'told.js', edits: 1 },
    { path: 'untold.js', edits: 1 },
  ]);
});

test('a preview has the last turns, and a reading follows a log as it grows', async ({ box }) => {
  const { events, folder, log, begin, reader } = night(box);
  const numbers = Array.from({ length: 30 }, (_, at) => `${at}`);
  for (const number of numbers) log('T1', begin('T1'), says(number));
  const [preview, ...readings] = await Promise.all([
    reader.preview(folder, historyOf(events)),
    reader.goal(folder, historyOf(events)),
    reader.goal(folder, historyOf(events)),
  ]);
  expect(texts(preview)).toEqual(numbers.slice(-16));
  expect(readings.map(texts)).toEqual([numbers, numbers]);

  log('T1', events.length, says('29'), says('more'));
  expect(texts(await reader.goal(folder, historyOf(events)))).toEqual([...numbers, 'more']);
});
