import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../../process/free-port.ts';
import { type ProcessEnd, runProcess } from '../../process/run-process.ts';
import type { Setting } from '../probe/job.ts';

const POLL_MS = 100;
const CONNECT_MS = 1000;

/** The project's server, while a page of it is looked at. */
export interface App {
  readonly port: number;
  /** Set once its command has ended. */
  readonly end: ProcessEnd | undefined;
  /** Whether it listens by `deadline`. It does not wait for a command that has ended. */
  listens(deadline: number): Promise<boolean>;
  /** Resolves when every process of it is gone. */
  stop(): Promise<void>;
}

export async function startApp(start: string, shell: string | undefined, setting: Setting): Promise<App> {
  const { folder, env, signal, onOutput } = setting;
  // Whatever holds the port already is not the code that is being checked.
  let port = Number(env.PORT);
  while (!port || (await isListening(port))) port = await freePort();

  const stopping = new AbortController();
  let end: ProcessEnd | undefined;
  const ended = runProcess({
    // cmd.exe would not expand it, and a goal should work on every system.
    command: process.platform === 'win32' ? start.replace(/\$(?:PORT\b|\{PORT\})/g, String(port)) : start,
    shell,
    cwd: folder,
    // Dev servers open the user's own browser unless told not to.
    env: { ...env, PORT: String(port), BROWSER: 'none' },
    signal: AbortSignal.any([signal, stopping.signal]),
    // What it says on being stopped reads like a failure.
    onOutput: (text) => stopping.signal.aborted || onOutput(text),
  }).then((how) => {
    end = how;
  });
  return {
    port,
    get end() {
      return end;
    },
    async listens(deadline) {
      while (!end && Date.now() < deadline) {
        if (await isListening(port)) return true;
        await sleep(POLL_MS);
      }
      return false;
    },
    stop() {
      stopping.abort();
      return ended;
    },
  };
}

/** A server that binds "localhost" gets one of the two addresses, and which depends on the system. */
async function isListening(port: number): Promise<boolean> {
  const accepts = (host: string) =>
    new Promise<boolean>((resolve) => {
      const socket = connect({ host, port, timeout: CONNECT_MS });
      const settle = (answer: boolean) => {
        socket.destroy();
        resolve(answer);
      };
      socket.on('connect', () => settle(true));
      socket.on('error', () => settle(false)).on('timeout', () => settle(false));
    });
  return (await Promise.all(['127.0.0.1', '::1'].map(accepts))).includes(true);
}
