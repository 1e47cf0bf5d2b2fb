// macOS hides the environment of Apple's own programs. Here the table that asks ps meets processes that have none.
import fs from 'node:fs';
import { expect, onTestFinished, vi } from 'vitest';
import { table } from '../../src/process/identity.ts';
import { endOrphans, supervised } from '../../src/process/ledger.ts';
import { psTable } from '../../src/process/tables/ps.ts';
import { isAlive, test } from '../support/sandbox.js';

/** Starts a process in a session of its own, whose parent then exits. */
function daemon(box, cwd, env = {}) {
  fs.mkdirSync(cwd, { recursive: true });
  const options = JSON.stringify({ cwd, env, detached: true, stdio: 'ignore' });
  const script = `const child = child_process.spawn('/bin/sleep', ['600'], ${options}); child.unref(); child.pid`;
  const pid = Number(box.exec(['node', '-p', script]).stdout);
  onTestFinished(() => isAlive(pid) && process.kill(pid, 'SIGKILL'));
  return pid;
}

function usePs(box, skip) {
  skip(psTable.get(daemon(box, box.notes)).parent !== 1, 'another process than the first adopts orphans here');
  // Linux's ps rounds down the time of boot as well as a process's start, and so may be a second earlier than others.
  const later = (row) => ({ ...row, born: row.born + 1000 });
  vi.spyOn(table, 'get').mockImplementation(psTable.get);
  vi.spyOn(table, 'list').mockImplementation(() => psTable.list().map(later));
  onTestFinished(() => vi.restoreAllMocks());
}

test("one that is left in the work's folder is ended, but none elsewhere or with a stranger's environment", async ({
  box,
  skip,
}) => {
  usePs(box, skip);
  const own = box.path('work');
  const work = async () => [daemon(box, `${own}/deep`), daemon(box, `${own}-2`), daemon(box, own, { PATH: '/bin' })];
  expect((await supervised(box.path('ledger'), work, own)).map(isAlive)).toEqual([false, true, true]);
});

test('the next run ends it after a kill, unless it is older than the work', async ({ box, skip }) => {
  usePs(box, skip);
  const folder = box.path('work');
  const pid = daemon(box, folder);
  const leave = (since) =>
    box.write({ [`ledger/TILLGREEN_MARK_${'A'.repeat(32)}.json`]: { territory: { folder, since } } });
  leave(Date.now() + 5000);
  expect(await endOrphans(box.path('ledger'))).toBe(0);
  leave(Date.now() - 60_000);
  expect([await endOrphans(box.path('ledger')), isAlive(pid)]).toEqual([1, false]);
});
