// Linux. There is no PID namespace: a run ends its processes itself, gently, and their ids must mean the same outside.

import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { digestOf, isFile, listIfThere, quietly, readIfThere } from '../files/files.ts';
import { isWritable, type Rule } from './rules.ts';
import type { Replaced, System } from './system.ts';

/** With these, root could remount a folder, or reach it through another process. It keeps what installers need. */
const DROPPED = ['SYS_ADMIN', 'SYS_PTRACE', 'DAC_READ_SEARCH', 'SYS_MODULE', 'SYS_RAWIO', 'MKNOD'];

export const bubblewrap: System = {
  title: 'bubblewrap',
  program: 'bwrap',
  args(rules, cwd, replaced) {
    const parents = [...new Set(replaced?.paths.map(dirname))].filter(
      (path) => path !== '/' && !isWritable(rules, path),
    );
    const mounts = [
      ...rules.filter(({ path }) => existsSync(path)).map((rule) => ({ path: rule.path, args: mount(rule) })),
      ...parents.map((path) => ({ path, args: replaced ? standInFor(path, replaced) : [] })),
    ];
    return [
      // The system's own /dev keeps GPUs and /dev/shm. A sandbox inside this one needs /proc whole and writable.
      ...['--ro-bind', '/', '/', '--dev-bind', '/dev', '/dev', '--bind', '/proc', '/proc'],
      ...mounts.sort((a, b) => a.path.length - b.path.length).flatMap(({ args }) => args),
      ...(process.getuid?.() === 0 ? DROPPED.flatMap((name) => ['--cap-drop', `CAP_${name}`]) : []),
      ...['--chdir', cwd, '--'],
    ];
  },
  agentArgs: ['--unshare-user', '--unshare-pid', '--unshare-net'],
  refusal: /read-only file ?system|\bEROFS\b|ReadOnlyFileSystem/i,
  missing: {
    reason: 'bubblewrap is not installed',
    mend: "Install it with your system's package manager, as in `sudo apt install bubblewrap`.",
  },
  advise(output) {
    if (['/.dockerenv', '/run/.containerenv'].some(existsSync))
      return 'A container allows it with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined`, for a user other than root. If the container is protection enough, set `sandbox: off`.';
    if (/uid map/.test(output) || readIfThere('/proc/sys/kernel/apparmor_restrict_unprivileged_userns').trim() === '1')
      return "Ubuntu's AppArmor needs a profile for it: `sudo apt install apparmor-profiles && sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict`.";
    return 'It needs user namespaces: `sysctl user.max_user_namespaces kernel.unprivileged_userns_clone` must show no 0.';
  },
};

const mount = ({ path, writable }: Rule) => [writable ? '--bind-try' : '--ro-bind-try', path, path];

/**
 * A mount cannot allow one new name in a read-only folder. So a folder of ours takes that folder's place, and all
 * that the real one holds is mounted in it, read-only. The named files are copies. What is added there is shared by the
 * run's agents, as a lock must be, and goes when the run ends.
 */
function standInFor(folder: string, { paths, scratch }: Replaced): string[] {
  const standIn = join(scratch, `stand-in-${digestOf(folder, 8)}`);
  mkdirSync(standIn, { recursive: true });
  const ours = (path: string) => join(standIn, basename(path));
  for (const path of paths.filter((each) => dirname(each) === folder && isFile(each)))
    quietly(() => copyFileSync(path, ours(path), constants.COPYFILE_EXCL));
  // Another process's lock or draft is left out, since it would stay for as long as its mount.
  const mounted = listIfThere(folder)
    .filter((path) => !paths.some((own) => `${path}.`.startsWith(`${own}.`)))
    .filter((path) => quietly(() => makePlace(path, ours(path))));
  return ['--bind', standIn, folder, ...mounted.flatMap((path) => mount({ path, writable: false }))];
}

/** Makes at `ours` a link like `path`, or else a place on which to mount it, and says whether it did the latter. */
function makePlace(path: string, ours: string): boolean {
  const [real, there] = [lstatSync(path), lstatSync(ours, { throwIfNoEntry: false })];
  const isLink = real.isSymbolicLink();
  if (there?.isDirectory() === real.isDirectory() && there.isSymbolicLink() === isLink) return !isLink;
  if (there) rmSync(ours, { recursive: true });
  if (isLink) symlinkSync(readlinkSync(path), ours);
  else if (real.isDirectory()) mkdirSync(ours);
  else writeFileSync(ours, '');
  return !isLink;
}
