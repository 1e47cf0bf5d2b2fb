// The ways in which a model's reply can be of no use.

/** For each: what the model is told, and what a person is told that the model did. */
export const FLAWS = {
  empty: { advice: 'Your reply was empty. Call a tool, or give the final answer.', did: 'gave an empty reply' },
  'cut-off': {
    advice:
      'Your reply was cut off, so it was dropped and none of its calls ran. Be brief, and write long files in parts.',
    did: 'was cut off at its output limit or the end of its context',
  },
  filtered: {
    advice: 'The service withheld your reply, and none of its calls ran. Go on in another way.',
    did: 'refused, or was stopped by a content filter',
  },
  malformed: {
    advice: 'Your tool call could not be read, so it did not run. Make a proper tool call, or give the final answer.',
    did: 'made a malformed tool call',
  },
  repeated: {
    advice: 'You have just made this same call, so it was not run again. Use its result, or do something else.',
    did: 'repeated a call to no effect',
  },
} as const;

export type Flaw = keyof typeof FLAWS;

export function whyGivenUp(flaws: readonly Flaw[]): string {
  const did = [...new Set(flaws)].map((flaw) => FLAWS[flaw].did).join(', or ');
  return `${flaws.length} times in a row, the model ${did}. Try a stronger model, or a smaller task.`;
}

/** Whether a reply's text holds a call, which the server did not take for one. It must not pass for an answer. */
export function holdsCall(text: string, tools: readonly string[]): boolean {
  if (tools.length === 0) return false;
  const tag = /^\s*(?:<\|?tool_calls?\b|<function[=_]|\[TOOL_CALLS]|<\w+>[[\s]*{\s*"name":)|<\/tool_call>\s*$/m;
  const name = `(?:${tools.join('|')})`;
  const json = `^\\s*[[\\s]*{\\s*"name":\\s*"${name}",\\s*"(?:arguments|parameters)"`;
  return tag.test(text.replace(/```[\s\S]*?```/g, '')) || new RegExp(`${json}|^Action: ${name} {`, 'm').test(text);
}

/** How llama.cpp, Ollama and Groq fail a request when they cannot read what their own model wrote. */
export const UNREADABLE_CALL =
  /failed to parse (?:input|tool call)|invalid diff|output that does not match the expected|error parsing tool call|failed to call a function|tool call validation failed/i;
