import type { HumanGate } from '../../engine/goal.ts';
import { Refusal } from '../../errors.ts';
import { maxPlanBytes } from '../../parsing/read-text.ts';

/** A plan's file, decoded. Line ends are as they were, and there is no BOM. */
export interface PlanSource {
  text: string;
  /** From the project's root, with forward slashes. */
  path: string;
  /** As the user would type it, for messages. */
  name: string;
  /** Which of the plans in the file is meant, where it can hold several. */
  tag?: string;
  /** The project's root. Without it, no file beside the plan is read. */
  root?: string;
  /** For a folder, which has no text of its own. */
  files?: PlanSource[];
}

/** All that is particular to one tool's plans: one row of the table in table.ts. */
export interface PlanReader {
  /** Its name in `validate` and in journals. */
  format: string;
  /** One file can hold several plans, and `--tag` chooses among them. */
  hasTags?: true;
  /** The tool writes one feature after another to the same file, so mostly new items mean a new goal. */
  reusesFile?: true;
  /** The file in which the tool lists its plans, from a plan's folder, and the edits that show there a plan that is finished. */
  index?: { path: string; tick(index: PlanSource, plan: PlanSource): Edit[] };
  /** Where only the tool itself can mark tasks: its command, which takes their ids. */
  closeCommand?: string;
  /** Whether the file is in this format. It is asked about every file, goal files included. */
  recognises(source: PlanSource): boolean;
  /** Throws a `Refusal` for a file that it cannot read without guessing. */
  read(source: PlanSource): Plan;
}

export interface Plan {
  title?: string;
  /** Its tag or branch. This goes into the goal's id, to tell it from other plans at the same path. */
  variant?: string;
  /** The tag that was read. */
  tag?: string;
  /** Other documents that it names as its background, from the project's root. */
  documents?: string[];
  model?: string;
  /** What the user should be told about how it was read. */
  notes?: string[];
  /** What to do about a file with no tasks. */
  whyEmpty?: string;
  /** For a file in no known format: how much text it has, and how much of that no agent would get. */
  guessed?: { characters: number; inNoTask: number };
  /** Sign-offs that are part of an item. One that is an item itself is `manual`. */
  gates?: HumanGate[];
  /** The text in which it says what must pass after every task, and at the end. */
  checks?: { gates?: string; acceptance?: string };
  /** In the order in which the plan means them to be done. */
  items: PlanItem[];
  /** The edits that mark these items done, and change nothing else. Unknown ids are passed over. */
  tick(ids: ReadonlySet<string>): Edit[];
}

/** An innermost box, subtask, story or todo. */
export interface PlanItem {
  /** The same after other items are added, removed, ticked or moved. */
  id: string;
  title: string;
  /** Its own notes, and those of its parents, as Markdown. */
  details?: string;
  /** The part that is about this item alone, where the commands that verify it are looked for. */
  ownText?: string;
  /** The headings and parents above it, outermost first. */
  headings: string[];
  line?: number;
  status: 'open' | 'done' | 'optional' | 'deferred' | 'cancelled';
  /** Ids that must be done first: the dependencies that the plan states, and the phase before. */
  dependsOn: string[];
  /** Ids that come first only by their position. One that is blocked does not hold this item up. */
  after: string[];
  parallelGroup?: string;
  batch?: string;
  /** It describes what is to be built, even where it reads "Verify that…". */
  isFeature?: boolean;
  /** One of its steps is a sign-off, which all later work waits for. */
  hasSignOff?: boolean;
  /** Only where the format itself says so. Otherwise it is inferred from the item's words. */
  nature?: 'checkpoint' | 'verify' | 'manual' | 'test-first';
}

export function refuseAt({ name }: PlanSource, line: number, message: string): never {
  throw new Refusal(`${name} cannot be read.`, 'Mend it and try again.', [{ file: name, line, message }]);
}

export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** The edits must not overlap. */
export function applyEdits(text: string, unsorted: Edit[]): string {
  const edits = unsorted.toSorted((a, b) => a.start - b.start);
  const parts = edits.map((edit, index) => text.slice(edits[index - 1]?.end ?? 0, edit.start) + edit.text);
  return parts.join('') + text.slice(edits.at(-1)?.end ?? 0);
}

export const maxTasks = 10_000;
export const tooManyTasks = 'over the limit of 10,000 tasks; split it up';
/** Waiting for a parent or a phase is waiting for each task in it, so a small file can imply very many edges. */
const maxEdges = 300_000;

/** Refuses a plan that is, or would grow, past the limits. */
export function checkSize(
  { name }: PlanSource,
  { tasks = 0, edges = 0, characters = 0 }: { tasks?: number; edges?: number; characters?: number },
): void {
  const limit =
    (tasks > maxTasks && '10,000 tasks') ||
    (edges > maxEdges && '300,000 dependencies between tasks') ||
    (characters > maxPlanBytes && "16 MB, once each task has its parents' text");
  if (limit) throw new Refusal(`${name} is over the limit of ${limit}.`, 'Split it up.');
}
