import type { Worktree } from '../git/worktree.ts';
import type { Placed } from './copies.ts';
import type { Environment } from './environment.ts';

/** A worker's worktree, and what is known of its contents. */
export interface Slot {
  worktree: Worktree;
  port: Promise<number>;
  /** It is being made ahead of its first step, which must wait for this. */
  opening?: Promise<unknown>;
  /** The commit that is checked out. */
  commit?: string;
  /** What may differ from it: nothing, untracked files, or any file. A capture leaves none untracked but `ignored`. */
  dirty: 'nothing' | 'untracked' | 'captured' | 'anything';
  /** The commit on which `setup` last passed. */
  setUpOn?: string;
  /** What its install made, from the worktree's top, and if that passed the key of its inputs. */
  installed?: { key?: string; paths: readonly string[] };
  /** It has been set up before. A set-up from nothing is then meant to undo what an agent did. */
  wasSetUp?: boolean;
  /** The folders that `setup` made, from the worktree's top. */
  folders: string[];
  /** The ignored files that belong here: copies and the environment; and what `setup` made. */
  kept: string[];
  built: string[];
  placed: Placed;
  environment?: Environment;
  /** The other ignored files, if nothing has run since they were listed. */
  ignored?: string[];
  /** It was found deleted in the middle of a step. */
  wasLost?: boolean;
}
