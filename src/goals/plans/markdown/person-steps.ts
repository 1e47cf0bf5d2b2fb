// Takes out of a task's text the steps that are a person's to do, so that they reach no agent.

import type { HumanGate } from '../../../engine/goal.ts';
import { shorten } from '../../../text/text.ts';
import { isManualStep, isSignOff } from '../nature.ts';
import type { Line } from './lines.ts';
import { titleOf } from './names.ts';
import { boxOn, columnOf, textOf } from './outline.ts';

export interface PersonStep {
  /** With the lines beneath it. */
  text: string;
  /** It comes before all the agent's steps. */
  isFirst: boolean;
  isSignOff: boolean;
}

const MOST_ASKED = 2000;
const stepLabel = /^[\s#]*\**Step \d+(?:\.\d+)*[a-z]?\b[\s:.)*–—-]*/i;

/** A box, or a line such as `**Step 2: Title**`. */
function stepOn(line: Line) {
  if (line.kind !== 'text' && line.kind !== 'heading') return undefined;
  const box = boxOn(line);
  const text = box?.text ?? line.text;
  const isNumbered = stepLabel.test(text);
  if (!box && !isNumbered) return undefined;
  return { title: titleOf(text.replace(stepLabel, '')), isNumbered, done: box?.done, column: columnOf(line.text) };
}

export function splitPersonSteps(body: Line[]): { rest: Line[]; steps: PersonStep[] } {
  const rest: Line[] = [];
  const found: { lines: Line[]; title: string; isFirst: boolean }[] = [];
  let open: ReturnType<typeof stepOn>;
  let hasWork = false;
  for (const line of body) {
    const step = stepOn(line);
    // A numbered step's text is not indented, and runs to the next such step.
    const isEnd = open?.isNumbered
      ? step?.isNumbered || line.heading
      : open && line.text.trim() !== '' && !line.continues && columnOf(line.text) <= open.column;
    if (isEnd) open = undefined;
    if (!open && step && !step.done && isManualStep(step.title)) {
      open = step;
      found.push({ lines: [], title: step.title, isFirst: !hasWork });
    }
    hasWork ||= !open && step !== undefined;
    (open ? found.at(-1)?.lines : rest)?.push(line);
  }
  const steps = found.map(({ lines, title, isFirst }) => ({
    text: textOf(lines),
    isFirst: isFirst && hasWork,
    isSignOff: isSignOff({ title }),
  }));
  return { rest, steps };
}

/** A task is one turn, so a step in its middle is asked for after it. */
export function gatesOf(task: string, steps: readonly PersonStep[]): HumanGate[] {
  return (['before', 'after'] as const).flatMap((when) => {
    const texts = steps.filter(({ isFirst }) => isFirst === (when === 'before')).map(({ text }) => text);
    const question = `This part of ${task} is a person's to do:\n${shorten(texts.join('\n'), MOST_ASKED)}\nApprove once it is done, or to go on without it.`;
    return texts.length > 0 ? { task, when, question } : [];
  });
}
