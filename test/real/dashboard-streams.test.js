// What the dashboard makes of each agent program's captured stream, in real Chromium.
import { expect } from 'vitest';
import { money } from '../../src/views/wording.ts';
import { streamFile } from '../agents/turn.js';
import { startDashboard } from '../support/dashboard.js';
import { go, sees, withBrowser } from '../support/dashboard-page.js';
import { fileTask, test } from '../support/sandbox.js';

const open = withBrowser();

test.for(['claude', 'codex', 'gemini', 'opencode', 'copilot'])('cost and tool calls of %s', async (name, { box }) => {
  box.goal({ prices: { '*': { input: 3, output: 15 } }, tasks: [fileTask('T1')] });
  box.program(name, `cat >/dev/null; [ -n "$TILLGREEN_TASK" ] && touch T1.txt; cat '${streamFile(name, 'basic')}'`);
  box.cli(0, ['run', 'goal.yaml', '--agent', name]);
  const { cost_usd } = box.status();
  const { page, faults } = await open((await startDashboard(box)).url);
  expect(await page.locator('.figure', { hasText: 'Cost' }).locator('.amount').textContent()).toContain(
    cost_usd === null ? 'Unknown' : money(cost_usd),
  );
  await go(page, 'task?id=T1');
  const calls = page.getByRole('region', { name: 'Claims' }).locator('summary');
  await calls.first().waitFor();
  console.log(name, cost_usd, await calls.allTextContents(), await page.locator('p.spaced').allTextContents());
  await go(page, 'activity');
  await sees(page, 'failed call');
  console.log(await page.locator('.spaced > .quiet').textContent());
  expect(faults).toEqual([]);
});
