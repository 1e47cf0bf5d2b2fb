import { Refusal } from '../../errors.ts';

/** A plan's file, decoded. Line ends are as they were, and there is no BOM. */
export interface PlanSource {
  text: string;
  /** From the project's root, with forward slashes. */
  path: string;
  /** As the user would type it, for problems. */
  name: string;
  /** Which of the plans in the file is meant, where it can hold several. */
  tag?: string;
}

/** All that is particular to one tool's plans. */
export interface PlanReader {
  format: PlanFormat;
  /** By the file's shape. Readers are asked in the order of their table. */
  recognises(source: PlanSource): boolean;
  /** Throws a `Refusal` for a file that it cannot read without guessing. */
  read(source: PlanSource): Plan;
  /** The text with these items marked done, and not one other character changed. Unknown ids are passed over. */
  tick(source: PlanSource, ids: readonly string[]): string;
}

export interface Plan {
  title?: string;
  /** What tells this plan from others that have had the same path: its tag or branch. */
  variant?: string;
  /** The tag that was read. */
  tag?: string;
  /** Other documents that it names as its background, from the project's root. */
  documents?: string[];
  model?: string;
  /** What the user should be told about how it was read. */
  notes?: string[];
  /** In the order in which the plan means them to be done. */
  items: PlanItem[];
}

/** An innermost box, subtask, story or todo. */
export interface PlanItem {
  /** The same after other items are added, removed, ticked or moved. */
  id: string;
  title: string;
  /** Its own notes, and those of its parents, as Markdown. */
  details?: string;
  /** The headings and parents above it, outermost first. */
  headings: string[];
  line?: number;
  status: 'open' | 'done' | 'optional' | 'deferred' | 'cancelled';
  /** Written dependencies and phase boundaries. */
  dependsOn: string[];
  /** Mere position. */
  after: string[];
  parallelGroup?: string;
  batch?: string;
  /** Only where the format itself says so. Otherwise it is told from the item's words. */
  nature?: 'checkpoint' | 'manual' | 'test-first';
}

export function refuseAt({ name }: PlanSource, line: number, message: string): never {
  throw new Refusal(`${name} cannot be read.`, 'Mend it and try again.', [{ file: name, line, message }]);
}

export type PlanFormat =
  'speckit' | 'kiro' | 'taskmaster' | 'ralph' | 'cursor-plan' | 'checklist' | 'orchestration-state';
