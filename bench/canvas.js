import fs from 'node:fs';
import { Chat } from '../test/support/chat.js';
import { fileTask } from '../test/support/plain-sandbox.js';
import { canvasPath } from '../test/ui/canvas/support.js';
import { median, timed } from './support/measure.js';

/** Of the children that have ended. Unlike the clock, it says something on a busy machine. Only Linux tells. */
function processorMs() {
  if (!fs.existsSync('/proc/self/stat')) return Number.NaN;
  const [user, system] = fs.readFileSync('/proc/self/stat', 'utf8').split(') ')[1].split(' ').slice(13, 15);
  return 10 * (Number(user) + Number(system));
}

async function costOf(action) {
  const [seconds, before] = [[], processorMs()];
  while (seconds.length < 5) seconds.push(await timed(action));
  return { ms: 1000 * median(seconds), processor: (processorMs() - before) / seconds.length };
}

const stopWith = (tasks, events) => async (box) => {
  const task = (_, at) => fileTask(`T${at}`, { depends_on: at > 0 ? [`T${at >> 1}`] : [] });
  box.goal({ tasks: Array.from({ length: tasks }, task) });
  box.agent('touch $T.txt');
  box.run(3, '--max-rounds', '3');
  const at = new Date().toISOString();
  const edit = (_, n) => `${JSON.stringify({ at, kind: 'edit', tool: 'Write', files: [`src/${n % 500}.js`] })}\n`;
  box.write({ '.tillgreen/chats/owner.jsonl': Array.from({ length: events }, edit).join('') });
  const chat = new Chat(box);
  const off = await costOf(() => chat.stop());
  box.cli(0, ['canvas']);
  const on = await costOf(() => chat.stop());
  const detail = `processor time ${Math.round(on.processor - off.processor)} ms; a file of ${Math.round(fs.statSync(canvasPath(box)).size / 1000)} KB`;
  return { value: on.ms - off.ms, unit: 'ms', limit: 2000, detail };
};

export default {
  'added to a stop, with 40 tasks and 1,000 events': stopWith(40, 1000),
  'added to a stop, with 1,000 tasks and 100,000 events': stopWith(1000, 100_000),
};
