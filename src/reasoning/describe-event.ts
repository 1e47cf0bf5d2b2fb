import { numbered } from './prompts.ts';
import { clipMiddle } from './transcript.ts';
import type { ReasoningEvent } from './types.ts';

/** An event in words for a person, if it is worth any. */
export function describeEvent(event: ReasoningEvent): string | undefined {
  switch (event.type) {
    case 'mode':
      return `${event.mode === 'system1' ? 'System 1' : 'System 2'} (${event.reason})`;
    case 'plan':
      return `Plan:\n${numbered(event.steps)}`;
    case 'thought':
      return event.text;
    case 'reflection':
      return `Reflection: ${event.text}`;
    case 'summary':
      return `Earlier steps, compacted: ${event.text}`;
    case 'warning':
      return `Warning: ${event.text}`;
    case 'action':
      return `→ ${event.tool} ${brief(JSON.stringify(event.params) ?? '')}`;
    case 'observation':
      return `← ${brief(event.text)}`;
    case 'answer':
    case 'delta':
    case 'usage':
      return undefined;
  }
}

const brief = (text: string) => clipMiddle(text, 160).replace(/\s+/g, ' ');
