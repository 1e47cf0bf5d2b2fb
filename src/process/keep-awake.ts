import { spawn } from 'node:child_process';
import { tmpdir } from 'node:os';
import { type Env, findProgram } from './environment.ts';
import { forWindowsPowerShell } from './tables/windows.ts';

/** ES_CONTINUOUS and ES_SYSTEM_REQUIRED, for as long as the thread lives. */
const WINDOWS_SCRIPT = `$power = Add-Type -PassThru -Name Power -Namespace Tillgreen -MemberDefinition '[DllImport("kernel32.dll")] public static extern uint SetThreadExecutionState(uint flags);'
$null = $power::SetThreadExecutionState([uint32]2147483649)
$null = [Console]::In.ReadToEnd()`;

/** Each holds off sleep until its stdin closes. The screen may still go dark. */
const KEEPERS = {
  caffeinate: ['-i', '-s', 'cat'],
  'systemd-inhibit': ['--what=sleep', '--who=tillgreen', '--why=A run is under way', 'cat'],
};
const ENCODED_SCRIPT = Buffer.from(WINDOWS_SCRIPT, 'utf16le').toString('base64');
const WINDOWS_KEEPERS = { powershell: ['-NoProfile', '-NonInteractive', '-EncodedCommand', ENCODED_SCRIPT] };

/**
 * Keeps the machine awake where the system allows it, and gives the function that lets it sleep again. Only this process
 * has the other end of the keeper's stdin, so the keeper ends with it, however it dies.
 */
export function keepAwake(env: Env): () => void {
  for (const [name, args] of Object.entries(process.platform === 'win32' ? WINDOWS_KEEPERS : KEEPERS)) {
    const program = findProgram(name, env);
    if (!program) continue;
    try {
      const keeper = spawn(program, args, {
        cwd: tmpdir(),
        env: forWindowsPowerShell(env),
        stdio: ['pipe', 'ignore', 'ignore'],
        // With no terminal it cannot ask for a password.
        detached: process.platform !== 'win32',
        windowsHide: true,
      });
      keeper.on('error', () => {}).unref();
      keeper.stdin.on('error', () => {});
      return () => keeper.stdin.destroy();
    } catch {
      // A run goes on even if the machine cannot be kept awake.
    }
  }
  return () => {};
}
