// What an install of the packed package puts on a disk.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { packageRoot } from '../test/support/plain-sandbox.js';

export default {
  'a default install'(box) {
    const npm = (...args) => {
      const { code, output } = box.exec(['npm', ...args, '--offline']);
      assert.equal(code, 0, output);
    };
    npm('pack', packageRoot, '--ignore-scripts', '--pack-destination', box.notes);
    box.write({ 'package.json': {} });
    npm('install', '--no-audit', path.join(box.notes, fs.readdirSync(box.notes)[0]));

    const packages = Object.values(JSON.parse(box.read('node_modules/.package-lock.json')).packages);
    const bytes = fs
      .readdirSync(box.path('node_modules'), { recursive: true })
      .reduce((sum, file) => sum + fs.lstatSync(box.path(`node_modules/${file}`)).size, 0);
    const scripts = packages.filter(({ hasInstallScript }) => hasInstallScript).length;
    return [
      { value: bytes / 1e6, unit: 'MB', limit: 60, detail: `packages: ${packages.length}` },
      { title: 'its install scripts', value: scripts, unit: 'packages', limit: 0 },
    ];
  },
};
