// Drives `think`, the built-in agent and `plan` with a real, small model on ten tasks, and prints how each one ended.
// After a build: node scripts/live-model.js [135M|360M|1.7B] [TASK]...
import { serveModel } from '../test/real/support/live-model/serve.js';
import { Sandbox } from '../test/support/plain-sandbox.js';

const FILES = {
  'README.md': '# Shop\n\nThe server listens on port 4817.\n',
  'add.js': 'exports.add = (a, b) => a - b;\n',
  'names.txt': 'colour = red\n',
  'log.txt': Array.from({ length: 900 }, (_, n) => `${n * 7919} ${n * 104_729}\n`).join(''),
};

const think = (question) => ['think', question, '--timeout', '240'];
const run = (title, check) => ['run', '--agent', 'builtin', '--task', title, '--check', check];
const plan = (wish) => ['plan', wish, '--agent', 'builtin'];

const TASKS = {
  fact: think('What is the capital of France?'),
  read: think('Read README.md. Which port does the server listen on?'),
  long: think('Read log.txt. What is its first line?'),
  judge: think('Analyze add.js and recommend a fix.'),
  create: run('Write the word hello to the file hello.txt', 'grep -qi hello hello.txt'),
  edit: run('In names.txt, replace red with blue', 'grep -q "colour = blue" names.txt'),
  mend: run('Make add in add.js add its arguments', `node -e "process.exit(require('./add.js').add(2, 3) - 5)"`),
  remove: run('Delete the file log.txt', 'test ! -e log.txt'),
  'plan-file': plan('Add a LICENSE file'),
  'plan-code': plan('Add a function that multiplies two numbers, with a test'),
};

const [size = '1.7B', ...chosen] = process.argv.slice(2);
const { env, stop } = await serveModel(size, { window: 4096, longestReply: 120 });
try {
  for (const name of chosen.length > 0 ? chosen : Object.keys(TASKS)) {
    const box = new Sandbox('live');
    box.commit({ ...FILES, 'tillgreen.yaml': 'max_retries_per_task: 0\n' });
    const began = Date.now();
    const { code, output } = await box.start(['tillgreen', ...TASKS[name]], { env }).ended;
    console.log(`## ${name}: exit ${code} after ${Math.round((Date.now() - began) / 1000)} s\n${output}`);
    if (TASKS[name][0] === 'run') console.log(box.exec(['tillgreen', 'trace']).output);
    box.remove();
  }
} finally {
  await stop();
}
