import { backlog } from './backlog.ts';
import { beads } from './beads.ts';
import { bmad } from './bmad.ts';
import { checklist } from './checklist.ts';
import { compound } from './compound.ts';
import { conductor } from './conductor.ts';
import { cursorPlan } from './cursor-plan.ts';
import { featureList } from './feature-list.ts';
import { gsdPlan } from './gsd-plan.ts';
import { gsdRoadmap } from './gsd-roadmap.ts';
import { kiro } from './kiro.ts';
import { orchestrationState } from './orchestration-state.ts';
import type { PlanReader, PlanSource } from './plan.ts';
import { planMode } from './plan-mode.ts';
import { ralph } from './ralph.ts';
import { ralphex } from './ralphex.ts';
import { speckit } from './speckit.ts';
import { superpowers } from './superpowers.ts';
import { taskmaster } from './taskmaster.ts';

/** The first that recognises a file reads it. `checklist` takes any Markdown, so it stays last. */
export const planReaders: readonly PlanReader[] = [
  backlog,
  ralph,
  taskmaster,
  featureList,
  beads,
  cursorPlan,
  orchestrationState,
  gsdPlan,
  gsdRoadmap,
  superpowers,
  compound,
  bmad,
  speckit,
  conductor,
  ralphex,
  kiro,
  planMode,
  checklist,
];

export const readerFor = ({ format }: { format: string }) => planReaders.find((each) => each.format === format);

/** Undefined for a goal file, and for a format that no reader knows. */
export function readerOf(source: PlanSource): PlanReader | undefined {
  return planReaders.find((reader) => reader.recognises(source));
}
