import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { describe, expect } from 'vitest';
import { changedInstalledFiles } from '../../src/workspace/installed.ts';
import { test, until } from '../support/sandbox.js';

/** A moment after every write so far, and before every later one, by the file system's own coarse clock. */
async function moment(box) {
  const tick = () => {
    box.signal('clock');
    return fs.statSync(`${box.notes}/clock`).ctimeMs;
  };
  const now = tick();
  await until(() => tick() > now);
  return now;
}

describe.concurrent('installed code', () => {
  test('npm may add and replace packages, and a patch shows until its package is installed again', async ({ box }) => {
    const npm = (...args) => expect(box.exec(['npm', ...args, '--offline', '--no-audit']).code).toBe(0);
    box.write({ 'package.json': { name: 'shop' } });
    for (const name of ['runner', 'extra']) {
      const folder = `${box.notes}/${name}`;
      box.write({
        [`${folder}/package.json`]: { name, version: '1.0.0', bin: 'cli.js' },
        [`${folder}/cli.js`]: '#!/usr/bin/env node\nprocess.exit(1);\n',
      });
      npm('pack', folder, '--pack-destination', box.notes);
    }
    const since = await moment(box);
    npm('install', `${box.notes}/runner-1.0.0.tgz`);
    box.write({
      'node_modules/.cache/a.js': '',
      'node_modules/.vite/deps/b.js': '',
      'node_modules/runner/log.txt': '',
    });
    expect(changedInstalledFiles(box.repo, since)).toEqual([]);

    const later = await moment(box);
    box.write({ 'node_modules/.bin/runner': '#!/usr/bin/env node\n', 'node_modules/fake/index.js': '' });
    const patched = ['node_modules/fake/index.js', 'node_modules/runner/cli.js'];
    expect(changedInstalledFiles(box.repo, since)).toEqual(patched);

    npm('install', `${box.notes}/extra-1.0.0.tgz`);
    expect(changedInstalledFiles(box.repo, later)).toEqual(['node_modules/runner/cli.js']);
    npm('ci');
    expect(changedInstalledFiles(box.repo, later)).toEqual([]);
  });

  test("a workspace's and pnpm's packages are searched, but no fixture, and a new hard link is no change", async ({
    box,
  }) => {
    const files = [
      'node_modules/.pnpm/chai@5.0.0/node_modules/chai/index.js',
      'packages/api/node_modules/@jest/expect/index.js',
    ];
    const all = Object.fromEntries([...files, 'test/fixtures/app/node_modules/x/index.js'].map((file) => [file, '1']));
    box.write({ ...all, 'packages/api/package.json': {}, 'test/fixtures/app/package.json': {} });
    const since = await moment(box);
    fs.linkSync(box.path(files[0]), `${box.notes}/other-project.js`);
    expect(changedInstalledFiles(box.repo, since)).toEqual([]);
    box.write(all);
    expect(changedInstalledFiles(box.repo, since)).toEqual(files);
  });

  test('in a virtual environment, code must be as its package recorded it', async ({ box }) => {
    const site = 'env/lib/python3.12/site-packages';
    const hash = createHash('sha256').update('fail()\n').digest('base64url');
    const since = await moment(box);
    box.write({ [`${site}/pytest/ssl.py`]: 'patched by a distributor\n' });
    await moment(box);
    box.write({
      'env/pyvenv.cfg': '',
      'env/bin/activate': '',
      'env/bin/pytest': 'fail()\n',
      [`${site}/_virtualenv.pth`]: '',
      [`${site}/pytest/main.py`]: 'fail()\n',
      [`${site}/pytest/__pycache__/main.pyc`]: '',
      [`${site}/pytest-8.dist-info/RECORD`]: `pytest/ssl.py,sha256=${hash},7\r\npytest/main.py,sha256=${hash},7\r\n../../../bin/pytest,sha256=${hash},7\r\n`,
    });
    expect(changedInstalledFiles(box.repo, since)).toEqual([]);
    const patched = ['env/bin/pytest', `${site}/pytest/main.py`, `${site}/sitecustomize.py`];
    box.write(Object.fromEntries(patched.map((file) => [file, 'pass\n'])));
    expect(changedInstalledFiles(box.repo, since)).toEqual(patched);
  });
});
