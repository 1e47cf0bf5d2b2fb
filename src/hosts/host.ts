import type { HookEvent, HookReply, HostName } from './hook-event.ts';

/** A hook's input. Hosts change their payloads without notice, so no field is taken on trust. */
export type Payload = Readonly<Record<string, unknown>>;

export interface Host {
  name: HostName;
  /** Judged by the payload alone: one host runs another's hooks, and sets its variables. */
  sent(payload: Payload): boolean;
  /** The variables in which it names the folder that it was opened on. */
  variables: readonly string[];
  /** Nothing for an event that we have no use for. `base` is the folder that relative paths start from. */
  read(payload: Payload, base: string): HookEvent | undefined;
  /** No reply ever grants a permission: that is for the host and its user. */
  spell(reply: HookReply, event: HookEvent, payload: Payload): object;
  /** For a host that reports one edit in two ways, which of them this is. */
  editChannel?(payload: Payload): string;
}
