import { copyFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { listIfThere } from '../../files/files.ts';
import { packageRoot } from '../../packages/manifest.ts';
import type { Runner } from '../source.ts';

/** pytest and unittest. */
export const python: Runner = {
  variables({ env, folder }) {
    // Python leaves a __pycache__ beside what it imports, and a vendored copy of ours lies in the user's repository.
    for (const file of listIfThere(join(packageRoot(), 'reporters', 'python')))
      if (file.endsWith('.py')) copyFileSync(file, join(folder, basename(file)));
    return { PYTHONPATH: [folder, env.PYTHONPATH].filter(Boolean).join(delimiter) };
  },
};
