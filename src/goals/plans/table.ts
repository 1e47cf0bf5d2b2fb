import { checklist } from './checklist.ts';
import { cursorPlan } from './cursor-plan.ts';
import { kiro } from './kiro.ts';
import { orchestrationState } from './orchestration-state.ts';
import type { PlanReader, PlanSource } from './plan.ts';
import { ralph } from './ralph.ts';
import { speckit } from './speckit.ts';
import { taskmaster } from './taskmaster.ts';

/** The first that recognises a file reads it. `checklist` takes any Markdown, so it stays last. */
export const planReaders: readonly PlanReader[] = [
  ralph,
  taskmaster,
  cursorPlan,
  orchestrationState,
  speckit,
  kiro,
  checklist,
];

/** Undefined for a goal file, and for a format that no reader knows. */
export function readerOf(source: PlanSource): PlanReader | undefined {
  return planReaders.find((reader) => reader.recognises(source));
}
