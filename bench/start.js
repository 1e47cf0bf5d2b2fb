// What a chat and a status bar call all the time, with a goal of 1,000 tasks under way.
import assert from 'node:assert/strict';
import { Chat } from '../test/support/chat.js';
import { fileTask } from '../test/support/plain-sandbox.js';
import { addActivity, addHistory } from './support/long-history.js';
import { ratio, taskIds } from './support/measure.js';

const PAIRS = 41;
const EVENTS = 100_000;
const ids = taskIds(1000);

export default {
  'a new goal': (box) => measure(box, begin(box), ''),

  'after 100,000 events'(box) {
    const chat = begin(box);
    toolCall(chat);
    addActivity(box, EVENTS);
    addHistory(box, ids.slice(1), EVENTS);
    // Whoever writes events leaves a snapshot of the state, and these were written behind the journal's back.
    box.cli(0, ['pause']);
    assert.equal(box.status().tasks.filter(({ state }) => state === 'done').length, ids.length - 1);
    return measure(box, chat, ', after 100,000 events');
  },
};

function begin(box) {
  box.goal({ tasks: ids.map((id) => fileTask(id)) });
  const chat = new Chat(box);
  chat.begin();
  return chat;
}

const toolCall = (chat) =>
  chat.send('postToolUse', 'PostToolUse', { tool_name: 'Read', tool_input: { file_path: 'a.js' }, tool_output: '{}' });

async function measure(box, chat, when) {
  const command = (text) => () => chat.send('beforeShellExecution', 'PreToolUse', { command: text, cwd: box.repo });
  const rows = [
    ['hook on a tool call', 1.3, () => toolCall(chat)],
    ['guard on an ordinary command', 1.3, command('npm test -- --run')],
    ['guard on a command that it must parse', undefined, command('rm -rf dist')],
    ['status --json', 2.2, () => box.cli(0, ['status', '--json'])],
  ];
  // The sandbox starts our programs through a shell, so the baseline is started through one too.
  box.program('nothing', 'exec node -e 0');
  const figures = [];
  for (const [title, limit, action] of rows) {
    const figure = await ratio(action, () => box.exec(['nothing']), PAIRS);
    figures.push({ title: title + when, limit, of: 'node -e 0', ...figure });
  }
  return figures;
}
