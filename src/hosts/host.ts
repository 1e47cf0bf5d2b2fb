import type { HookEvent, HookReply } from './hook-event.ts';
import type { Payload } from './payload.ts';

export type Mapping = Record<string, unknown>;

/**
 * A chat program that calls our hooks. The hook loads every host on every tool call, so a host holds only data and small
 * functions, and imports no library. Its paths are from the project's root.
 */
export interface Host {
  /** As `--host` takes it, and as records store it. */
  name: string;
  title: string;
  /** Any of these on the PATH shows that the host is in use. */
  programs: string[];

  /** Judged by the payload alone, because Cursor also runs Claude Code's hooks, and sets Claude Code's variables. */
  recognises(payload: Payload): boolean;
  /** Undefined for an event that we have no use for. `base` is the folder that relative paths start from. */
  parse(payload: Payload, base: string): HookEvent | undefined;
  /** What the hook prints. It must never grant a permission: that is for the host and its user. */
  format(reply: HookReply, event: HookEvent, payload: Payload): object;
  /** For a host that reports one edit in two kinds of event: which kind this is. */
  editChannel?(payload: Payload): string;
  /** The variables in which it names the folder that it was opened on. */
  folderVariables?: string[];
  /** The variables that it sets for a command which it runs in a sandbox. */
  sandboxVariables?: string[];
  /** Set for the commands that its agent runs, and not for the user's own. */
  agentVariable: string;
  /** After this many follow-ups in a row with no tool call, it ignores the stop hook's reply, and does not say so. */
  idleFollowUpLimit?: number;
  /** Each reply that it reports begins with the text of the reply before. */
  repeatsReplies?: true;
  /** `/goal` is a command of its own, and so never means ours. */
  hasGoalCommand?: true;

  hooks: HookSettings;
  /** Where `init` writes what the agent is told. A name that ends in `.toml` gets TOML, and any other Markdown. */
  instructions: {
    /** Always in the agent's context. An `.mdc` file is ours alone; any other is the user's, and gets a section. */
    rule?: string;
    /** The `/tillgreen` command. */
    command?: string;
    /** The same as `/goal`. */
    goalCommand?: string;
    /** Rule and command in one. */
    skill?: string;
    /** The subagent that tasks are delegated to. */
    subagent?: string;
  };
  /** The JSON or TOML file that lists its MCP servers, and what our entry there needs besides its command. */
  mcp: { file: string; extra?: Mapping };
  /** What a person must do once before it runs a project's hooks. */
  trustStep?: string;
}

/** The JSON file in which a project lists its hooks for a host. */
export interface HookSettings {
  file: string;
  /** Another file that can change those hooks, or turn them off. */
  overrideFile?: string;
  /** The events that `init` installs our hook for. */
  events: string[];
  /** Which of them is the end of the agent's turn. */
  stopEvent: string;
  /** An item of an event's list. */
  entry(event: string, hook: Mapping): Mapping;
  /** Top-level keys without which the host refuses the file. */
  required?: Mapping;
  /** A hook's `timeout` of one second, in the host's unit. */
  timeoutPerSecond: number;
  defaultTimeoutSeconds: number;
  /** Only for a host whose hooks have a `loop_limit`. */
  defaultLoopLimit?: number;
  /** What the host would refuse or ignore in the file, each with the way to mend it. */
  faults(settings: Mapping, text: string): string[];
  /** It refuses the file if the path to it goes through a link. */
  refusesLinks?: true;
  /** The name of a host whose hooks it runs as well, unless their commands equal those of its own. */
  alsoRuns?: string;
}
