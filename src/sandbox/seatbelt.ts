// macOS. In a profile, the last rule that matches holds.

import type { System } from './system.ts';

const quoted = (text: string) => `"${text.replace(/["\\]/g, '\\$&')}"`;
const literally = (text: string) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

export const seatbelt: System = {
  title: 'sandbox-exec',
  program: 'sandbox-exec',
  args: (rules, _cwd, replaced) => [
    '-p',
    [
      '(version 1)',
      '(allow default)',
      '(deny file-write*)',
      '(allow file-write* (subpath "/dev"))',
      // It is setuid, which a sandbox refuses, and ending a tree of processes needs it.
      '(allow process-exec (with no-sandbox) (literal "/bin/ps"))',
      ...rules.map(({ path, writable }) => `(${writable ? 'allow' : 'deny'} file-write* (subpath ${quoted(path)}))`),
      ...(replaced?.paths ?? []).map((path) => `(allow file-write* (regex ${quoted(`^${literally(path)}(\\..*)?$`)}))`),
    ].join('\n'),
  ],
  agentArgs: [],
  refusal: /operation not permitted|\bEPERM\b/i,
  missing: { reason: 'sandbox-exec is not on the PATH', mend: 'Add /usr/bin to the PATH.' },
  advise: () => 'It cannot start inside another sandbox, so start tillgreen from a terminal of your own.',
};
