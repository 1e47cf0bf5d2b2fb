// Commit messages against real commitlint and husky, and signatures by real keys.

import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { fileTask, findProgram, test } from '../support/sandbox.js';
import { installPackage } from './support/install.js';

test.for([
  ['as they are written', "'type-enum': [2, 'always', ['add', 'mend']], 'scope-enum': [2, 'always', ['api', 'web']]"],
  [
    'that are computed',
    "'type-enum': () => [2, 'always', 'add mend'.split(' ')], 'header-max-length': [2, 'always', 4 * 10]",
  ],
])('every commit passes commitlint under husky, with rules %s', ([, rules], { box }) => {
  const modules = [installPackage('husky', '9.1.7'), installPackage('@commitlint/cli', '19.8.1')];
  const preset = path.join(
    installPackage('@commitlint/config-conventional', '19.8.1'),
    '@commitlint/config-conventional/lib/index.js',
  );
  box.env.PATH += modules.map((folder) => `:${folder}/.bin`).join('');
  box.write({
    'commitlint.config.cjs': `module.exports = { extends: [${JSON.stringify(preset)}], rules: { ${rules}, 'scope-empty': [2, 'never'] } };\n`,
    '.husky/commit-msg': 'commitlint --edit "$1"\n',
  });
  const long = `API clients can export ${'very '.repeat(20)}long orders.`;
  box.goal({ tasks: [fileTask('A', { title: long }), fileTask('B')] });
  expect(box.exec(['husky']).code).toBe(0);
  box.agent(
    `mkdir -p web; touch $T.txt web/$T.js; [ $T = A ] || echo 'Commit: Stream the rows.\n${'They are lazy. '.repeat(12)}'`,
  );
  expect(box.cli(0, ['preflight', 'goal.yaml', '--agent-command', 'puppet']).stdout).toContain('Ready');
  box.run(0);
  expect(box.calls()).toEqual(['A', 'B']);
  expect(box.git('log', '-1', '--format=%s', 'tillgreen/g')).toMatch(/^add\(\w+\): stream the rows$/);
  expect(box.exec(['commitlint', '--from', 'main', '--to', 'tillgreen/g'])).toMatchObject({ code: 0 });
});

const KEYS = {
  'ssh-keygen'(box) {
    const key = path.join(box.home, 'key');
    box.exec(['ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-f', key]);
    box.write({ [`${key}.allowed`]: `test@example.invalid ${box.read(`${key}.pub`)}` });
    return { 'gpg.format': 'ssh', 'user.signingKey': key, 'gpg.ssh.allowedSignersFile': `${key}.allowed` };
  },
  gpg(box) {
    box.exec(['gpg', '--batch', '--passphrase', '', '--quick-generate-key', 'Test <test@example.invalid>', 'ed25519']);
    return {};
  },
};

test.for(Object.keys(KEYS).filter(findProgram))('git verifies what accept has signed with %s', (program, { box }) => {
  fs.symlinkSync(findProgram(program), path.join(box.bin, program));
  box.goal({ tasks: [fileTask('A'), fileTask('B')] });
  try {
    for (const setting of Object.entries({ ...KEYS[program](box), 'commit.gpgSign': 'true' }))
      box.git('config', ...setting);
    box.agent('touch $T.txt');
    box.cli(0, ['preflight', 'goal.yaml', '--agent-command', 'puppet']);
    box.run(0);
    box.cli(0, ['accept']);
    expect(box.git('log', '-2', '--format=%G?')).toBe('G\nG');
  } finally {
    if (program === 'gpg')
      box.exec([findProgram('gpgconf'), '--homedir', path.join(box.home, '.gnupg'), '--kill', 'gpg-agent']);
  }
});
