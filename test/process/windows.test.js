// What is done differently on Windows, tried on any system by giving the platform's name.

import { existsSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { codex } from '../../src/agents/codex.ts';
import { renameOver } from '../../src/files/files.ts';
import { cleanEnv } from '../../src/process/environment.ts';
import { ownProcessId } from '../../src/process/identity.ts';
import { isNotFound } from '../../src/process/not-found.ts';
import { forWindowsPowerShell } from '../../src/process/tables/windows.ts';
import { shellWord } from '../../src/text/shell-words.ts';
import { WorkspaceRoot } from '../../src/workspace/root.ts';

vi.mock('node:fs', async (original) => ({ ...(await original()), renameSync: vi.fn() }));

const on = (platform) => vi.spyOn(process, 'platform', 'get').mockReturnValue(platform);
const failing = (code) => () => {
  throw Object.assign(new Error(code), { code });
};

afterEach(() => {
  vi.restoreAllMocks();
  renameSync.mockReset();
});

test('a rename waits for a reader to let go, and for nothing else', () => {
  on('win32');
  renameSync.mockImplementationOnce(failing('EPERM')).mockImplementationOnce(failing('EBUSY'));
  renameOver('draft', 'file');
  expect(renameSync).toHaveBeenCalledTimes(3);

  renameSync.mockImplementationOnce(failing('ENOENT'));
  expect(() => renameOver('draft', 'file')).toThrow('ENOENT');
  on('linux');
  renameSync.mockImplementationOnce(failing('EPERM'));
  expect(() => renameOver('draft', 'file')).toThrow('EPERM');
});

test("Path is found as PATH, and PowerShell 7's modules are kept from Windows PowerShell", () => {
  on('win32');
  expect(cleanEnv({ Path: 'C:\\bin', Other: 'x' })).toEqual({ PATH: 'C:\\bin', Other: 'x' });
  expect(forWindowsPowerShell({ PSModulePath: 'C:\\7', Other: 'x' })).toEqual({ Other: 'x' });
});

test.for([
  ['C:\\Users\\a b\\demo', '"C:\\Users\\a b\\demo"'],
  ["don't", `"don't"`],
  ['$(date) now', "'$(date) now'"],
])('%s is typed as %s', ([word, typed]) => {
  on('win32');
  expect(shellWord(word)).toBe(typed);
});

test("an agent's tillgreen.cmd holds no path, and its variables lead to the program", () => {
  const state = mkdtempSync(join(tmpdir(), 'tillgreen-test-'));
  onTestFinished(() => rmSync(state, { recursive: true }));
  const home = new WorkspaceRoot(state, 'g', { XDG_STATE_HOME: state });
  // Its own id is read from the system, so that comes before the platform is changed.
  ownProcessId();
  on('win32');
  home.hold();
  const env = home.withOurPrograms({});
  const script = readFileSync(join(home.folder, 'bin/tillgreen.cmd'), 'utf8');
  expect(script).not.toContain(process.execPath);
  const files = [...script.replace(/%(\w+)%/g, (_, name) => env[name]).matchAll(/"(.+?)"/g)];
  expect(files.map(([, file]) => existsSync(file))).toEqual([true, true]);
});

test('Codex gets a kind of sandbox, without which it is read-only, unless its settings choose one', () => {
  const CODEX_HOME = mkdtempSync(join(tmpdir(), 'codex-'));
  onTestFinished(() => rmSync(CODEX_HOME, { recursive: true }));
  const flags = () => codex.permissions({ cwd: CODEX_HOME, env: { CODEX_HOME } });
  on('win32');
  expect(flags()).toContain('windows.sandbox=unelevated');
  writeFileSync(join(CODEX_HOME, 'config.toml'), '[windows]\r\nsandbox = "elevated"\r\n');
  expect(flags().join()).not.toContain('windows');
});

test('cmd.exe tells of a missing program only in words', () => {
  const said = "'pytest' is not recognized as an internal or external command,";
  expect(isNotFound(1, said)).toBe(process.platform === 'win32');
  on('win32');
  expect([isNotFound(1, said), isNotFound(1, '1 failed'), isNotFound(9009)]).toEqual([true, false, true]);
});

test("Cursor's CLI is installed from PowerShell", async () => {
  on('win32');
  const { cursor } = await import('../../src/agents/cursor.ts');
  expect(cursor.missing({})).toContain('install?win32=true');
});
