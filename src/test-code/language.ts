// What each language's file gives: an outline of a source file, in terms that all languages share.
import type { Grammar, Node, Source } from './syntax.ts';

/** What keeps a test from running, or its failure from counting. */
export interface Skip {
  text: string;
  /** False if it depends on a condition. */
  always: boolean;
}

export interface TestItem {
  kind: 'test';
  name: string;
  /** All of it, with its signature. */
  nodes: Node[];
  /** What stands on it and bears on what it checks: parameters, cases, options. */
  head: Node[];
  statements: Node[];
  skips: Skip[];
  /** Marked `.only`. */
  focused?: boolean;
}

export interface SuiteItem {
  kind: 'suite';
  /** Undefined for a loop or a branch around tests. */
  name: string | undefined;
  head: Node[];
  items: Item[];
  skips: Skip[];
  focused?: boolean;
}

export type Item =
  | TestItem
  | SuiteItem
  /** One imported name, so that a longer list of names leaves the others as they were. */
  | { kind: 'import'; name: string; from: string }
  /** Does nothing until something uses one of its names. */
  | { kind: 'declaration'; names: string[]; nodes: Node[] }
  /** Acts on the tests around it unasked. `skips` apply to all of them. */
  | { kind: 'set-up'; nodes: Node[]; skips?: Skip[] };

export interface Language {
  files: RegExp;
  grammar(path: string): Grammar;
  /** Hides valid code that the grammar cannot read, behind text of the same length. */
  mask?(code: string): string;
  outline(source: Source): Item[];
  /** Matches what is called to fail a test, beyond the `assert…` and `expect…` of all languages. */
  asserts: RegExp;
  /** Matches what is called to skip the running test. */
  skips?: RegExp;
}

export const skip = ({ text }: Node, always: boolean): Skip => ({ text, always });
