// What the dashboard makes of each agent program's captured stream, in real Chromium.
import { expect } from 'vitest';
import { money } from '../../src/views/wording.ts';
import { streamFile } from '../agents/turn.js';
import { startDashboard } from '../support/dashboard.js';
import { go, withBrowser } from '../support/dashboard-page.js';
import { fileTask, test } from '../support/sandbox.js';

const open = withBrowser();

test.for(['claude', 'codex', 'gemini', 'opencode', 'copilot'])('cost and tool calls of %s', async (name, { box }) => {
  box.goal({ prices: { default: { input: 3, output: 15 } }, tasks: [fileTask('T1')] });
  box.program(
    name,
    `[ -n "$TILLGREEN_TASK" ] || exit 0; read -r prompt; touch T1.txt; cat '${streamFile(name, 'basic')}'`,
  );
  box.cli(0, ['run', 'goal.yaml', '--agent', name]);
  const { cost_usd } = box.status();
  expect(cost_usd === null).toBe(name === 'copilot');
  const { page, faults } = await open((await startDashboard(box)).url);
  expect(await page.locator('.figure', { hasText: 'Cost' }).locator('.amount').textContent()).toContain(
    cost_usd === null ? 'Unknown' : money(cost_usd),
  );
  await go(page, 'task?id=T1');
  const calls = page.getByRole('region', { name: 'Claims' }).locator('summary');
  await calls.first().waitFor();
  expect((await calls.allTextContents()).filter((text) => !text.includes('"error"'))).toEqual([
    'edit/repo/a.txt',
    expect.stringMatching(/^shell.*echo ran/),
    // Gemini CLI reports every command that it could start as a success.
    expect.stringMatching(name === 'gemini' ? /^shell.*exit 3$/ : /^shell.*exit 3'?Failed$/),
  ]);
  expect(faults).toEqual([]);
});
