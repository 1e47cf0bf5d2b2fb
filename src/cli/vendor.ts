import { resolve } from 'node:path';
import { portablePath } from '../files/files.ts';
import { vendoredProgram } from '../install/launch.ts';
import { vendor as copyPackage } from '../install/vendor.ts';
import { print } from './terminal.ts';

export function vendor(folder: string): void {
  const target = resolve(folder);
  const { version, updated } = copyPackage(target);
  const program = vendoredProgram(portablePath(process.cwd(), target) || '.', 'tillgreen');
  print(`${updated ? `Updated ${target} to tillgreen ${version}` : `Copied tillgreen ${version} to ${target}`}.
To have the hooks use it, run this in the project: ${program} init`);
}
