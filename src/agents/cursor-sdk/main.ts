// A program of its own, started for each turn: the SDK runs its tools in the process that loads it, with that
// process's environment, and has no way to be stopped.

import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { SdkReport } from './launch.ts';
import { runRequest } from './run-request.ts';

const input = createInterface({ input: process.stdin });
const stop = new AbortController();
// Stdin also ends when tillgreen is killed, and a cloud run would otherwise go on at the user's cost.
input.on('close', () => stop.abort());
process.on('SIGTERM', () => stop.abort());
process.stdout.on('error', () => stop.abort());

// The newline in front ends any line that the SDK has left open.
const report = (line: SdkReport, then?: () => void) => process.stdout.write(`\n${JSON.stringify(line)}\n`, then);

const [request] = await once(input, 'line');
const result = await runRequest(JSON.parse(request), stop.signal, (event) => report({ tillgreen: 'event', event }));
report({ tillgreen: 'result', result }, () => process.exit(0));
