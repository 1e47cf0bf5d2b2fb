import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Refusal } from '../errors.ts';
import { isFolder, isInside, listIfThere, realPath } from '../files/files.ts';
import { ownManifest, packageRoot, readManifest } from '../packages/manifest.ts';

/** The keys of our package.json that a copy keeps. */
const KEPT = ['name', 'version', 'description', 'license', 'type', 'engines', 'bin', 'exports', 'files'];

export function isVendored(folder: string): boolean {
  const { name, vendored } = readManifest(folder);
  return name === 'tillgreen' && vendored === true;
}

/** Copies the built package to an absolute path, or updates the copy there. What else lies in that folder stays. */
export function vendor(target: string): { version: string; updated: boolean } {
  const source = realPath(packageRoot());
  const folder = realPath(target);
  const own = ownManifest();
  const parts = [...own.files, 'LICENSE', 'README.md'].filter((part) => existsSync(join(source, part)));
  if (folder === source || parts.some((part) => isInside(folder, join(source, part))))
    throw new Refusal(
      `${folder} belongs to the tillgreen that is running.`,
      'Name another folder, or run a newer tillgreen.',
    );
  const updated = isVendored(folder);
  if (!updated && existsSync(folder) && (!isFolder(folder) || listIfThere(folder).length > 0)) {
    throw new Refusal(
      `${folder} is there already, and is no vendored copy of tillgreen.`,
      'Name a new or empty folder, such as tools/tillgreen.',
    );
  }

  // The copy is made beside its place and then moved in, so that a full disk leaves the old one working.
  mkdirSync(dirname(folder), { recursive: true });
  const draft = mkdtempSync(join(dirname(folder), `.${basename(folder)}-`));
  try {
    const kept = Object.entries(own).filter(([key]) => KEPT.includes(key));
    const manifest = { ...Object.fromEntries(kept), private: true, vendored: true };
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
  return { version: own.version, updated };
}

/** Vendors into a project's tasksolver/, where TaskSolver keeps its copy. One of TaskSolver's own is moved aside. */
export function vendorInto(project: string): ReturnType<typeof vendor> & { target: string; moved?: string } {
  if (!isFolder(project))
    throw new Refusal(`${project} is no folder.`, 'Name the project that is to get the copy, such as ../my-app.');
  const target = join(project, 'tasksolver');
  const isTaskSolver =
    !isVendored(target) &&
    ['dist/hooks/orchestrate-stop.js', 'src/orchestrator'].some((part) => existsSync(join(target, part)));
  if (!isTaskSolver) return { ...vendor(target), target };
  const moved = `${target}.old`;
  if (existsSync(moved))
    throw new Refusal(
      `TaskSolver's copy in ${target} cannot be moved to ${moved}, which is taken.`,
      'Remove one of the two.',
    );
  renameSync(target, moved);
  try {
    return { ...vendor(target), target, moved };
  } catch (error) {
    rmSync(target, { recursive: true, force: true });
    renameSync(moved, target);
    throw error;
  }
}
