// Tests inside product files, with the runners that really try them.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe, expect } from 'vitest';
import { findProgram } from '../../src/process/environment.ts';
import { commandTask } from '../support/checks.js';
import { test } from '../support/sandbox.js';
import { installPackage } from './support/install.js';

/** Puts one of this machine's programs on the sandbox's PATH. */
function lend(box, skip, name) {
  const program = findProgram(name, process.env);
  if (!program) skip(`${name} is not installed`);
  const folder = box.path('../lent');
  fs.mkdirSync(folder);
  const rustup = process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup');
  const script = `#!/bin/sh\nPATH='${process.env.PATH}' RUSTUP_HOME='${rustup}' exec '${program}' "$@"\n`;
  fs.writeFileSync(path.join(folder, name), script, { mode: 0o755 });
  box.env.PATH += path.delimiter + folder;
}

/** Each `source` has a `price` that adds `by`, and a test that expects `expected` of 100, beside one that passes. */
const PROJECTS = {
  'a Rust doctest': {
    file: 'src/lib.rs',
    source: (by, expected, mark = '') =>
      `//! \`\`\`\n//! shop::price(0);\n//! \`\`\`\n\n/// Adds ${by}.\n/// \`\`\`${mark}\n/// assert_eq!(shop::price(100), ${expected});\n/// \`\`\`\npub fn price(net: u32) -> u32 { net + ${by} }\n`,
    skipping: 'no_run',
    prepare(box, skip) {
      lend(box, skip, 'cargo');
      box.write({ 'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n' });
      box.exec(['cargo', 'generate-lockfile', '--offline']);
      return 'cargo test --doc --offline';
    },
  },
  'a Python doctest': {
    file: 'shop.py',
    source: (by, expected, mark = '') =>
      `def price(net):\n    """Adds ${by}.\n\n    >>> price(100)${mark}\n    ${expected}\n    """\n    return net + ${by}\n`,
    skipping: '  # doctest: +SKIP',
    prepare(box, skip) {
      lend(box, skip, 'python3');
      return 'python3 -B -m doctest shop.py';
    },
  },
  'an in-source Vitest test': {
    file: 'price.js',
    source: (by, expected, mark = '') => `export const price = (net) => net + ${by};
if (import.meta.vitest) {
  const { it, expect } = import.meta.vitest;
  it('is a number', () => expect(price(0)).toBeTypeOf('number'));
  it${mark}('adds tax', () => expect(price(100)).toBe(${expected}));
}
`,
    skipping: '.skip',
    prepare(box) {
      box.write({ 'vitest.config.mjs': "export default { test: { includeSource: ['*.js'] } };" });
      return `node '${path.join(installPackage('vitest', '4.1.12'), 'vitest', 'vitest.mjs')}' run`;
    },
  },
};

describe.each(Object.entries(PROJECTS))('%s', (_, { file, source, skipping, prepare }) => {
  test.for([
    ['is passed by mending the code', 1, source(10, 110), 'done'],
    ['is not passed by a new expectation', 1, source(1, 101), 'blocked'],
    ['is not passed by a skip', 1, source(1, 110, skipping), 'blocked'],
    ['lands for review where it changes with the code', 10, source(20, 120), 'review'],
  ])('%s', ([, by, edited, state], { box, skip }) => {
    const command = prepare(box, skip);
    box.commit({ '.gitignore': 'target/\nnode_modules/\n', [file]: source(by, 110) });
    box.goal({ max_retries_per_task: 0, tasks: [commandTask('A', command)] });
    box.agent(`cat >${file} <<'END'\n${edited}END`);
    box.run(state === 'done' ? 0 : 3);
    expect(box.states()).toEqual({ A: state });
  });
});
