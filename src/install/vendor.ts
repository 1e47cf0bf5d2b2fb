import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Refusal } from '../errors.ts';
import { isInside } from '../files/files.ts';
import { packageRoot, readManifest } from '../packages/manifest.ts';

export function isVendored(folder: string): boolean {
  const { name, vendored } = readManifest(folder);
  return name === 'tillgreen' && vendored === true;
}

/** Copies the built package to an absolute path, or updates the copy there. What else lies in that folder stays. */
export function vendor(target: string): { version: string; updated: boolean } {
  const source = realpathSync.native(packageRoot());
  const folder = existsSync(target) ? realpathSync.native(target) : target;
  const { name, version, description, license, type, engines, bin, exports, files } = JSON.parse(
    readFileSync(join(source, 'package.json'), 'utf8'),
  );
  const parts = [...files, 'LICENSE', 'README.md'].filter((part: string) => existsSync(join(source, part)));
  if (folder === source || parts.some((part) => isInside(folder, join(source, part))))
    throw new Refusal(
      `${folder} belongs to the tillgreen that is running.`,
      'Name another folder, or run a newer tillgreen.',
    );
  const updated = isVendored(folder);
  if (!updated && existsSync(folder) && (!statSync(folder).isDirectory() || readdirSync(folder).length > 0)) {
    throw new Refusal(
      `${folder} is there already, and is no vendored copy of tillgreen.`,
      'Name a new or empty folder, such as tools/tillgreen.',
    );
  }

  // The copy is made beside its place and then moved in, so that a full disk leaves the old one working.
  mkdirSync(dirname(folder), { recursive: true });
  const draft = mkdtempSync(join(dirname(folder), `.${basename(folder)}-`));
  try {
    const manifest = {
      name,
      version,
      description,
      license,
      private: true,
      vendored: true,
      type,
      engines,
      bin,
      exports,
      files,
    };
    writeFileSync(join(draft, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
    // Most projects ignore every dist/, and a teammate's clone needs this one.
    writeFileSync(join(draft, '.gitignore'), '!*\n');
    // The tests of the demo and the examples would be picked up by the project's own test runner.
    const copied = parts.filter((part) => part !== 'demo' && part !== 'examples');
    for (const part of copied) cpSync(join(source, part), join(draft, part), { recursive: true });
    mkdirSync(folder, { recursive: true });
    for (const part of ['package.json', '.gitignore', ...copied]) {
      if (existsSync(join(folder, part))) renameSync(join(folder, part), join(draft, `${part}.old`));
      renameSync(join(draft, part), join(folder, part));
    }
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return { version, updated };
}
