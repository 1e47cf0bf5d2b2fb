import { expect } from 'vitest';
import { money } from '../../../src/views/wording.ts';
import { startDashboard } from '../../support/dashboard.js';
import { go, sees, withBrowser } from '../../support/dashboard-page.js';
import { fileTask } from '../../support/sandbox.js';
import { test } from '../support/rig.js';

const open = withBrowser();

test("the dashboard shows Claude Code's cost and tool calls", async ({ box, rig }) => {
  box.goal({ tasks: [fileTask('T1')] });
  const steps = [{ shell: 'echo oops >&2; exit 3' }, { write: 'T1.txt', content: 'made\n' }, { text: 'Made it.' }];
  const command = ['tillgreen', 'run', 'goal.yaml', '--agent', 'claude', '--budget', '5'];
  const { code, output } = await rig.run(command, { agents: ['claude'], steps });
  expect(code, output).toBe(0);
  const { cost_usd } = box.status();
  expect(cost_usd).toBeGreaterThan(0);

  const { page, faults } = await open((await startDashboard(box)).url);
  await sees(page, `${money(cost_usd)} of $5.00`);
  await go(page, 'task?id=T1');
  const claims = page.getByRole('region', { name: 'Claims' });
  await claims.getByText('Made it.').waitFor();
  expect(await page.locator('.task-head').textContent()).toContain(money(cost_usd));
  expect(await claims.locator('summary').allTextContents()).toEqual([
    expect.stringMatching(/echo oops.*Failed$/),
    expect.stringMatching(/^\w+T1\.txt$/),
  ]);
  await go(page, 'activity');
  await sees(page, '1 failed call · 1 file edited');
  expect(faults).toEqual([]);
});
