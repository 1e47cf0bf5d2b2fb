import { type ProcessRow, type ProcessTable, signalEach, spawnSync } from './table.ts';

/** macOS and the BSDs. */
export const psTable: ProcessTable = {
  slow: true,
  now: () => ({ at: performance.now() }),
  get: (pid) => ps(['-p', String(pid)])[0],
  // These flags put each process's environment after its command. macOS leaves out that of Apple's own programs.
  list: () => ps(process.platform === 'darwin' ? ['-axwwE'] : ['axwwe']),
  // ps gives whole seconds.
  startOfChild: (_pid, spawnedAt) => `${spawnedAt - (spawnedAt % 1000)}..${Date.now()}`,
  signal: signalEach,
};

function ps(selection: string[]): ProcessRow[] {
  const columns = ['pid', 'ppid', 'pgid', 'stat', 'tty', 'lstart', 'command'].flatMap((name) => ['-o', `${name}=`]);
  const { stdout } = spawnSync('/bin/ps', [...selection, ...columns], {
    encoding: 'utf8',
    env: { LC_ALL: 'C', TZ: 'UTC' },
    maxBuffer: 1 << 28,
  });
  return (stdout ?? '').split('\n').flatMap((line) => {
    const match = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(\S+)\s+(\w+ \w+ +\d+ [\d:]+ \d+)(.*)/s.exec(line);
    if (!match) return [];
    const [, pid, parent, group, terminal = '', start, command = ''] = match;
    const born = Date.parse(`${start} UTC`);
    const carries = (name: string) => command.includes(` ${name}=`);
    const isUntraceable = parent === '1' && /^[?-]+$/.test(terminal) && !carries('PATH');
    return {
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      born,
      started: String(born),
      carries,
      isUntraceable,
    };
  });
}
