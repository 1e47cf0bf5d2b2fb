/** Begins every follow-up of ours, so that one which comes back as a prompt is not taken for the person's words. */
export const OUR_PROMPT = '[tillgreen]';

/** What the person typed: a prompt without the context that the host adds, or the expansion of `/tillgreen`. */
export function typedText(prompt: string): string {
  return prompt.replace(/<hook_context>[\s\S]*?<\/hook_context>|<!-- tillgreen -->[\s\S]*/g, '').trim();
}

export function isOurPrompt(prompt: string): boolean {
  return typedText(prompt).slice(0, 200).includes(OUR_PROMPT);
}

/** What a host has told the hook, in the same words for every host. */
export type HookEvent = {
  /** The host's name. */
  host: string;
  /** The host's id for the chat. Empty when it gave none. */
  chat: string;
  /** The chat that started this one, when it is a subagent's. */
  parent?: string;
} & (
  | { type: 'session-start' | 'session-end' }
  | { type: 'subagent-start'; subagent: string }
  /** Some hosts also deliver our own follow-ups as prompts. */
  | { type: 'prompt'; text: string }
  | { type: 'before-tool'; tool: ToolCall }
  | { type: 'after-tool'; tool: ToolCall; ok: boolean; output?: string }
  | { type: 'reply'; text: string }
  | {
      type: 'stop';
      status: 'completed' | 'aborted' | 'error';
      /** The same for two deliveries of one stop, and for no other. Only where the host makes that possible. */
      key?: string;
      /** How many follow-ups the host has counted in a row. */
      loops?: number;
      reply?: string;
      /** The ids of the agent's commands that still run. */
      background?: string[];
    }
);

export interface ToolCall {
  name: string;
  /** For a shell tool. */
  command?: string;
  /** Where that command runs. */
  cwd?: string;
  /** A prompt that the host is to send the chat later. */
  schedules?: string;
  /** The files that it writes or deletes, as absolute paths. */
  edits: string[];
}

/** What the hook says back. Each host has its own format for it, and an empty one changes nothing. */
export interface HookReply {
  /** After a stop: the agent's next prompt. */
  followUp?: string;
  /** After a stop: for the person to read. A host that has no way to show it has the agent pass it on. */
  notice?: string;
  /** After a session's start, a prompt or a tool: more for the agent to know. */
  context?: string;
  /** Before a tool: refuses it, and tells the agent why. */
  deny?: string;
}

export type Stop = Extract<HookEvent, { type: 'stop' }>;
