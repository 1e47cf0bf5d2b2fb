import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { readIfThere } from '../../files/files.ts';
import { packageRoot } from '../../packages/manifest.ts';
import { leaveFiles } from '../narrowing.ts';
import type { Runner } from '../source.ts';

/** pytest and unittest. */
export const python: Runner = {
  variables({ env, folder }) {
    const reporters = join(packageRoot(), 'reporters', 'python');
    // Python leaves a __pycache__ beside what it imports, and a vendored copy of ours lies in the user's repository.
    const text = readIfThere(join(reporters, 'sitecustomize.py'));
    writeFileSync(join(folder, 'sitecustomize.py'), `# coding: utf-8\nSOURCES = ${JSON.stringify(reporters)}\n${text}`);
    const theirs = env.PYTHONPATH ?? '';
    return { PYTHONPATH: theirs ? folder + delimiter + theirs : folder, TILLGREEN_PYTHONPATH: theirs };
  },
  narrow: (launch, only) => leaveFiles('only-python.json', /\.py$/, launch, only),
};
