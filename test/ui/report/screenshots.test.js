import { symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { embedScreenshots } from '../../../src/ui/report/html/task.ts';
import { test } from '../../support/sandbox.js';

test("a report embeds only images that lie in the goal's own folder", ({ box }) => {
  const png = Buffer.from('\x89PNG\r\n\x1a\npixels', 'latin1');
  box.write({ 'goal/own.png': png, 'goal/text.png': 'no image', 'private.png': png });
  symlinkSync(box.path('private.png'), box.path('goal/link.png'));
  const checks = ['own.png', 'text.png', 'link.png', '../private.png'].map((name) => ({ name, screenshot: name }));
  const parts = embedScreenshots([{ failures: [], checks }], box.path('goal'));
  expect([...parts.keys()].map(({ name }) => name)).toEqual(['own.png']);
  expect(parts.get(checks[0]).source).toContain(png.toString('base64'));
});
