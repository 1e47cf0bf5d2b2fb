import { chromium } from 'playwright-core';
import { expect } from 'vitest';
import { findProgram, test } from '../support/sandbox.js';
import { busyProject, canvasPath, HOSTILE, pageScript } from '../ui/canvas/support.js';

const executablePath = findProgram('chromium');
const args = ['background-networking', 'component-update', 'sync', 'quic'].map((name) => `--disable-${name}`);

test.skipIf(!executablePath)(
  'in a browser the picker answers clicks, and hostile text does nothing',
  async ({ box }) => {
    box.cli(0, ['canvas']);
    busyProject(box, { title: HOSTILE });
    const browser = await chromium.launch({ executablePath, args: [...args, '--no-first-run'] });
    try {
      const page = await browser.newPage({ viewport: { width: 420, height: 800 } });
      const trouble = [];
      for (const event of ['dialog', 'pageerror', 'request']) page.on(event, () => trouble.push(event));
      page.on('console', (message) => message.type() === 'error' && trouble.push(message.text()));
      await page.addScriptTag({ content: pageScript(canvasPath(box)) });

      expect(await page.locator('h1').textContent()).toContain('<img src=x onerror=alert(1)>');
      await page.getByRole('button', { name: 'Chat: Fix the date parser' }).click();
      await page.getByText('All done.').waitFor();
      await page.getByRole('button', { name: 'Failed tool calls (1)' }).click();
      await page.getByText('All done.').waitFor({ state: 'detached' });
      expect(await page.getByText('The file is read-only').count()).toBe(1);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(420);
      expect(trouble).toEqual([]);
    } finally {
      await browser.close();
    }
  },
);
