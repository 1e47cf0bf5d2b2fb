// Starts main.ts, the process that holds Cursor's SDK for one turn, and talks to it.

import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import type { AgentEvent, Turn, TurnResult } from '../../engine/agent.ts';
import { findPeer, packageRoot } from '../../packages/manifest.ts';
import type { Variables } from '../../process/environment.ts';
import { Dialogue } from '../dialogue.ts';
import { cursorNeeds } from '../needs.ts';

/** The one line on the process's stdin. The end of stdin cancels it. */
export interface SdkRequest {
  /** The SDK's entry file. */
  sdk: string;
  name: string;
  prompt: string;
  model?: string;
  place:
    | { kind: 'local'; sandbox: boolean /** A folder for conversations. */; store?: string; resume?: string }
    | { kind: 'cloud'; url: string; startingRef: string };
}

export interface SdkResult extends TurnResult {
  /** Where a cloud agent has pushed its work. */
  branch?: string;
}

/** A line on its stdout. The key `tillgreen` sets it apart from whatever the SDK prints there. */
export type SdkReport = { tillgreen: 'event'; event: AgentEvent } | { tillgreen: 'result'; result: SdkResult };

/** Without the version, npm gives Node 20 an old release that has to be compiled. */
const INSTALL = 'npm install --save-dev --save-exact @cursor/sdk@1.5.3';
/** How long cancelling may take. With deleting a cloud turn's branch, it must fit in oversee.ts's grace time. */
const CANCEL_MS = 5000;

/** Why Cursor's SDK cannot be used for the project at `root`, if it cannot. Loads nothing. */
export function sdkMissing(env: Variables, root: string): string | undefined {
  const faults = [
    !findPeer('@cursor/sdk', root) && `Cursor's SDK is not installed. Install it in this project with \`${INSTALL}\`.`,
    !env.CURSOR_API_KEY?.trim() && "Cursor's SDK needs a key: set CURSOR_API_KEY.",
  ];
  return faults.filter(Boolean).join('\n') || undefined;
}

/** Runs a request in a process that has the turn's folder and environment. */
export async function launch(
  turn: Turn,
  root: string,
  { prompt, place }: Pick<SdkRequest, 'prompt' | 'place'>,
): Promise<SdkResult> {
  const [sdk, missing] = [findPeer('@cursor/sdk', root), sdkMissing(turn.env, root)];
  if (!sdk || missing) return { outcome: 'unusable', message: missing };

  const local = place.kind === 'local' ? place : undefined;
  const needs = cursorNeeds({ ...turn, line: local?.sandbox ? '--sandbox' : '' });
  let result: SdkResult | undefined;
  const reports = new EventEmitter();
  const dialogue: Dialogue = new Dialogue(turn, {
    command: [process.execPath, join(packageRoot(), 'dist/cursor-sdk.js')],
    needs: { ...needs, folders: [needs.folders ?? [], local?.store ?? []].flat() },
    onMessage(message) {
      const report = message as SdkReport;
      if (report.tillgreen === 'event') dialogue.emit(report.event);
      else if (report.tillgreen === 'result') {
        result = report.result;
        reports.emit('result');
      } else return false;
      return true;
    },
  });
  const name = `tillgreen ${turn.goal}: ${turn.tasks.join(', ')}`.slice(0, 100);
  if (!turn.signal.aborted) dialogue.send({ sdk, name, prompt, model: turn.model, place } satisfies SdkRequest);
  await dialogue.until(once(reports, 'result'));
  const end = await dialogue.close(CANCEL_MS);
  return result ?? dialogue.withoutResult("Cursor's SDK", end);
}
