export type Role = 'worker' | 'resolver' | 'repair' | 'reviewer' | 'planner';

/** How much of a turn's last words is kept. A reviewer's verdict precedes its remarks, and must not be cut off. */
export function messageBytes(role?: Role): number {
  return role === 'reviewer' ? 16_000 : 2000;
}

/** A program or service that edits code. Nothing that it returns can finish a task: the checks decide. */
export interface Agent {
  readonly name: string;
  /** Works on `turn.prompt` in `turn.cwd`, and settles soon after `turn.signal` aborts. */
  run(turn: Turn): Promise<TurnResult | undefined> | Promise<void>;
}

export interface Turn {
  readonly goal: string;
  /** More than one for a batch. */
  readonly tasks: readonly string[];
  /** From 1. */
  readonly attempt: number;
  readonly role: Role;
  readonly prompt: string;
  /** The project's root in the task's worktree. */
  readonly cwd: string;
  /** The whole environment for child processes. It marks them as the run's, so that none outlives it. */
  readonly env: Readonly<Record<string, string>>;
  readonly model?: string;
  /** A conversation of this agent's to go on with, and what that has used so far. `prompt` then only says what is new. */
  readonly resume?: { readonly session: string; readonly usage?: Usage };
  /** The project's lessons, for an agent that runs in this process. */
  readonly lessons?: Lessons;
  /** Aborts at a time-out, and when the run is stopped. */
  readonly signal: AbortSignal;
  /**
   * For an agent that can take a message from the user in the middle of its turn. `deliver` resolves once the model has
   * it. If it never does, or nothing listens, the message gets a turn of its own.
   */
  onMessage?(deliver: (text: string) => Promise<void>): void;
  /** Reports progress. An agent that reports nothing for `idle_timeout` is stopped. */
  emit(event: AgentEvent): void;
}

/** What was learned, each with the request that taught it. */
export interface Lessons {
  remember(lesson: { query: string; text: string }): Promise<void>;
  /** Those of similar requests, best first. */
  recall(query: string, limit: number): { query: string; text: string }[];
}

export type AgentEvent =
  | { type: 'text'; text: string }
  /** `detail` is the command, path or query. */
  | { type: 'tool-call'; id?: string; name: string; detail?: string }
  | { type: 'tool-result'; id?: string; ok: boolean; output?: string }
  /** The totals of this turn so far. */
  | { type: 'usage'; usage: Usage }
  /** Raw output, or anything else that is worth keeping in the log. */
  | { type: 'output'; text: string }
  /** The engine's own, after the agent has stopped. */
  | { type: 'end'; outcome: string };

export interface Usage {
  /** Without the tokens that were read from a cache. */
  inputTokens?: number;
  cachedTokens?: number;
  outputTokens?: number;
  costUsd?: number;
  /** The cost is worked out from `prices`. */
  estimated?: true;
  model?: string;
}

export interface TurnResult {
  /**
   * - `finished` (the default): it came to an end by itself.
   * - `failed`: it crashed or reported an error. The checks still decide.
   * - `limited`: a usage limit. The turn is repeated later, at no cost in attempts.
   * - `outage`: its service is down. That is waited out in the same way.
   * - `unusable`: it is missing, logged out or out of credit, so trying again cannot help.
   */
  outcome?: 'finished' | 'failed' | 'limited' | 'outage' | 'unusable';
  /** The agent's own last words: its account of the work, or its error. */
  message?: string;
  /** Of this turn alone, also where it went on with a conversation. */
  usage?: Usage;
  /** Names the conversation, if a later turn in the same folder can go on with it. */
  session?: string;
  /** When a usage limit ends, in milliseconds since 1970. */
  resetsAt?: number;
  /** The tool calls that its own permissions refused. */
  denied?: string[];
}

/** What a worker is doing just now. It is for live views, and never enters the journal. */
export type Activity = { worker: number; task?: string } & (AgentEvent | { type: 'command'; command: string });
