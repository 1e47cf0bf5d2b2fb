// The dashboard's page in Chromium, as a test drives it.
import axe from 'axe-core';
import { afterAll, afterEach, beforeAll } from 'vitest';
import { launchBrowser } from './dashboard.js';

/**
 * Keeps a browser for the tests of a file, and gives the function that opens a page in it. A page's `faults` are its
 * errors, its breaches of the content policy, and every request that leaves the dashboard.
 */
export function withBrowser() {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
  afterAll(() => browser.close());

  return async (url, options) => {
    const page = await browser.newPage(options);
    page.setDefaultTimeout(90_000);
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => /Content Security/.test(message.text()) && faults.push(message.text()));
    page.on('request', (sent) => new URL(sent.url()).origin !== new URL(url).origin && faults.push(sent.url()));
    await page.goto(url);
    return { page, faults };
  };
}

export const go = (page, view) => page.evaluate((hash) => location.assign(hash), `#/${view}`);
export const sees = (page, text) => page.getByText(text).first().waitFor();
export const press = (page, name) => page.getByRole('button', { name }).click();

/** What an accessibility scan finds serious. */
export async function violations(page) {
  await page.evaluate(axe.source);
  const found = await page.evaluate(async () => (await window.axe.run()).violations);
  return found
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
}
