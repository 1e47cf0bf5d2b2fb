import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { SCRIPT } from '../../files/globs.ts';
import { packageRoot } from '../../packages/manifest.ts';
import { leaveFiles } from '../narrowing.ts';
import type { Runner } from '../source.ts';

/** A process that may not read the preload: under Node's permission model, in a container, or as another user. */
const CANNOT_PRELOAD =
  /(?:Cannot find module|resource:|EACCES).*reporters[\\/]+node[\\/]|ERR_ACCESS_DENIED[\s\S]{0,2000}[pP]reloadModules/;

/** Vitest, Jest, Mocha and node:test. */
export const node: Runner = {
  variables({ env }): Record<string, string> {
    const preload = join(packageRoot(), 'reporters', 'node', 'preload.cjs');
    if (!existsSync(preload)) return {};
    return { NODE_OPTIONS: `${env.NODE_OPTIONS ?? ''} --require ${JSON.stringify(preload)}` };
  },
  narrow: (launch, only) => leaveFiles('only-node.json', SCRIPT, launch, only),
  isDisturbed: (output) => CANNOT_PRELOAD.test(output),
};
