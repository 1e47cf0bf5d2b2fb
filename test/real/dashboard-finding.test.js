// Finding one task among many in the dashboard, in real Chromium.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { addHistory } from '../../bench/support/long-history.js';
import { startDashboard } from '../support/dashboard.js';
import { go, sees, violations, withBrowser } from '../support/dashboard-page.js';
import { fileTask, Sandbox, until } from '../support/plain-sandbox.js';

const open = withBrowser();
const ids = Array.from({ length: 200 }, (_, at) => `checkout-step-${at + 1}`);

let box;
let url;
beforeAll(async () => {
  box = new Sandbox();
  box.goal({ jobs: 1, tasks: ids.map((id, at) => fileTask(id, at % 10 > 0 && { depends_on: [ids[at - 1]] })) });
  box.agent('touch "$T.txt"');
  box.run(3, '--max-rounds', '1');
  addHistory(box, ids.slice(1), 1);
  ({ url } = await startDashboard(box));
}, 120_000);
afterAll(() => box.remove());

function isInSight(locator) {
  return locator.evaluate((element) => {
    const [own, frame] = [element, element.closest('section')].map((each) => each.getBoundingClientRect());
    return own.left >= frame.left && own.right <= frame.right && own.top >= frame.top && own.bottom <= frame.bottom;
  });
}

test.for(['graph', 'timeline?zoom=16'])('by keyboard, a task is found and opened in the %s', async (view) => {
  const { page, faults } = await open(url);
  await go(page, view);
  const found = (id) => page.locator(`.found[href$="id=${id}"]`).first();
  await page.getByLabel('Find a task').pressSequentially('checkout-step-17');
  await sees(page, '1 of 11');
  await until(() => isInSight(found('checkout-step-17')));
  await page.keyboard.press('Shift+Enter');
  await sees(page, '11 of 11');
  await until(() => isInSight(found('checkout-step-179')));
  expect(await violations(page)).toEqual([]);

  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await page.getByRole('link', { name: `In the ${view.split('?')[0]}` }).click();
  await until(() => isInSight(found('checkout-step-179')));
  await page.getByLabel('Find a task').fill('no such thing');
  await sees(page, 'No task matches');
  expect(faults).toEqual([]);
});

test.for([
  ['tasks', '.rows', 'a.task-row', { top: 4000 }],
  ['graph?zoom=1.5', '.graph', '.node', { left: 500, top: 700 }],
  ['timeline?zoom=16', '.timeline', 'a.is-working', { left: 100_000 }],
])('Back leads to the same place in the %s', async ([view, scroller, link, place]) => {
  const { page } = await open(url);
  await go(page, view);
  await page.locator(link).first().waitFor();
  await page.locator(scroller).evaluate((element, to) => element.scrollTo(to), place);
  const position = () => page.locator(scroller).evaluate(({ scrollLeft, scrollTop }) => `${scrollLeft} ${scrollTop}`);
  const before = await position();
  expect(before).not.toBe('0 0');
  const shown = await until(async () => {
    for (const each of await page.locator(link).elementHandles())
      if (await isInSight(each).catch(() => false)) return each;
  });
  const address = await shown.getAttribute('href');
  await shown.press('Enter');
  await page.locator('.task-head').waitFor();
  await page.goBack();
  await page.locator(`a[href="${address}"]:focus`).waitFor();
  await expect.poll(position, { timeout: 20_000 }).toBe(before);
});

test("ids are whole at a phone's width", async () => {
  const { page } = await open(url, { viewport: { width: 360, height: 740 } });
  for (const [view, row] of [
    ['tasks', '.task-row'],
    ['activity', '.event'],
  ]) {
    await go(page, view);
    const shown = page.locator(`${row} .id`);
    await shown.first().waitFor();
    expect(await shown.evaluateAll((all) => all.filter((id) => id.scrollWidth > id.clientWidth).length), view).toBe(0);
  }
});
