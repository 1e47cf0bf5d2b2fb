// How to reach Temporal, by the variables that its own tools read.

import { readFileSync } from 'node:fs';
import type { Connection } from '@temporalio/client';
import type { NativeConnection } from '@temporalio/worker';
import { Refusal } from '../../errors.ts';
import type { Env } from '../../process/environment.ts';

const DEFAULT_PORT = 7233;
const META = 'TEMPORAL_GRPC_META_';
const CREDENTIALS = /^TEMPORAL_(?:API_KEY$|TLS_|GRPC_META_)/;

/** `connection` is as both of the SDK's kinds of connection take it. */
export type Settings = ReturnType<typeof readSettings>;

export function readSettings(address: string, env: Env) {
  const apiKey = env.TEMPORAL_API_KEY || undefined;
  const metadata = Object.entries(env)
    .filter(([name]) => name.startsWith(META))
    .map(([name, value]) => [name.slice(META.length).toLowerCase().replaceAll('_', '-'), value]);
  return {
    namespace: env.TEMPORAL_NAMESPACE || 'default',
    taskQueue: env.TEMPORAL_TASK_QUEUE || 'tillgreen',
    connection: { address: withPort(address), apiKey, metadata: Object.fromEntries(metadata), tls: tlsOf(env) },
  };
}

/** For agents and checks, which have no business with the cluster's own server. */
export function withoutCredentials(env: Env): Env {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !CREDENTIALS.test(name)));
}

export function unreachable({ connection }: Settings, error: unknown): Refusal {
  return new Refusal(
    `Temporal cannot be reached at ${connection.address}${connection.tls ? ', with TLS' : ''}: ${causeOf(error)}`,
    'Check --temporal, TEMPORAL_TLS and TEMPORAL_API_KEY. To try it on one machine, `temporal server start-dev` serves 127.0.0.1:7233.',
  );
}

/** Waits for a connection of either kind, and makes sure that the namespace can be used through it. */
export async function opened<C extends Connection | NativeConnection>(settings: Settings, connecting: Promise<C>) {
  const { namespace } = settings;
  const connection = await connecting.catch((error: unknown) => Promise.reject(unreachable(settings, error)));
  await connection.workflowService.describeNamespace({ namespace }).catch(async (error: unknown) => {
    await connection.close();
    throw new Refusal(
      `The namespace "${namespace}" cannot be used at ${settings.connection.address}: ${causeOf(error)}`,
      'Set TEMPORAL_NAMESPACE to one that exists, and that your key or certificate may use.',
    );
  });
  return connection;
}

/** The SDK wraps what the server said in errors that say only which call failed. */
export function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause instanceof Error ? causeOf(error.cause) : error.message;
}

function withPort(address: string): string {
  const [, host, port = DEFAULT_PORT] = /^([\w.-]+|\[[\da-f:.]+\])(?::(\d+))?$/i.exec(address) ?? [];
  if (host && Number(port) > 0 && Number(port) < 65_536) return `${host}:${port}`;
  throw new Refusal(
    `--temporal ${address} is not the address of a Temporal server.`,
    'Write HOST:PORT, as in 127.0.0.1:7233, with no scheme. TEMPORAL_TLS=true turns TLS on.',
  );
}

function tlsOf(env: Env) {
  const asked = env.TEMPORAL_TLS?.toLowerCase() || undefined;
  if (asked === 'false' || asked === '0') return false;
  if (asked !== undefined && asked !== 'true' && asked !== '1')
    throw new Refusal(`TEMPORAL_TLS is "${env.TEMPORAL_TLS}".`, 'Set it to true or false.');

  const [crt, key, ca] = [
    pem(env, 'TEMPORAL_TLS_CLIENT_CERT', 'TEMPORAL_TLS_CERT'),
    pem(env, 'TEMPORAL_TLS_CLIENT_KEY', 'TEMPORAL_TLS_KEY'),
    pem(env, 'TEMPORAL_TLS_SERVER_CA_CERT', 'TEMPORAL_TLS_CA'),
  ];
  if (!crt !== !key)
    throw new Refusal(
      "A client's certificate and its key go together.",
      'Set both TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH, or neither.',
    );
  const serverNameOverride = env.TEMPORAL_TLS_SERVER_NAME || undefined;
  if (!(asked || crt || ca || serverNameOverride || env.TEMPORAL_API_KEY)) return false;
  return { serverNameOverride, serverRootCACertificate: ca, clientCertPair: crt && key && { crt, key } };
}

/** `older` is the name that the `temporal` program has long had for the path. */
function pem(env: Env, stem: string, older: string): Buffer | undefined {
  const data = env[`${stem}_DATA`];
  if (data) return Buffer.from(data);
  const name = [`${stem}_PATH`, older].find((candidate) => env[candidate]);
  try {
    return name === undefined ? undefined : readFileSync(env[name] ?? '');
  } catch (error) {
    throw new Refusal(`The file in ${name} cannot be read: ${causeOf(error)}`, 'Mend that variable.');
  }
}
