import fs from 'node:fs';
import path from 'node:path';
import { findProgram, packageRoot } from '../../support/plain-sandbox.js';

/** Puts `name` on the sandbox's PATH: the copy that .ci/run installs, or else the machine's. */
export function lend({ box, skip }, name) {
  const file = [path.join(packageRoot, '.real/git/bin', name), findProgram(name)].find(
    (one) => one && fs.existsSync(one),
  );
  if (!file) skip(`${name} is not installed`);
  box.program(name, `exec '${file}' "$@"`);
}
