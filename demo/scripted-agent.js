// Stands in for a coding agent, so that the demo needs no key and costs nothing. It calls no model: it copies a
// prepared solution into the worktree that it is started in. The engine treats it as it does any --agent-command.
import { cpSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';

const accounts = new Map([
  ['money', 'parseAmount and formatAmount convert between text and whole cents.'],
  ['csv', 'parseCsv gives one object a row, and reads quoted fields.'],
  ['split', 'splitEvenly hands the leftover cents to the first shares.'],
  ['expenses', 'readExpenses gives { item, paidBy, cents, sharedBy } for each row.'],
  ['settle', 'settle nets the balances and gives { from, to, cents } for each payment.'],
  ['report', 'report gives one line a payment.'],
  ['euros', 'Amounts have a euro sign, so the test of the report expects one.'],
]);

const { TILLGREEN_TASK: task, TILLGREEN_ATTEMPT: attempt = '1', TILLGREEN_DEMO_PACE: pace } = process.env;

async function step(line) {
  console.error(`[scripted] ${line}`);
  if (pace === '1') await setTimeout(500);
}

if (!accounts.has(task)) {
  console.error(`[scripted] No solution is prepared for task "${task}". Use a real agent: --agent claude.`);
  process.exit(1);
}

const prompt = await text(process.stdin);
// The first attempt at this task loses a cent and claims success all the same, which the task's check must catch.
const hasBug = task === 'split' && attempt === '1';

await step(attempt === '1' ? `Reading the task (${prompt.split('\n').length} lines)` : 'Reading why the check failed');
await step('Writing the code');
cpSync(new URL(`solutions/${hasBug ? 'split-with-bug' : task}`, import.meta.url), '.', { recursive: true });
console.log(hasBug ? 'Done, and all tests pass.' : accounts.get(task));
