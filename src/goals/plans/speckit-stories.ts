// Spec Kit says in prose which user stories need which, as in "**User Story 2 (P2)**: Can start after US1".

import { markdownOf } from './markdown/lines.ts';
import type { BoxTask } from './markdown/tasks.ts';
import { checkSize, type PlanSource } from './plan.ts';

const story = /(?:\b(?:User Stor(?:y|ies)|US|Story)|用户故事) ?(\d{1,3}(?:(?:, ?| ?[&+/–-] ?|,? and )\d{1,3}\b)*)/gi;
const subject =
  /^\W*(?:Phase \d+\W{1,4})?(?:User Story|US|用户故事) ?(\d{1,3})\b(?:\([^()]*\)|[^:：()])*[)*]*[:：](.*)/i;
const statesOrder = /depend|after|requires|needs|依赖|之后|完成后/i;
const ordersNothing = /parallel|\bmay\b|\bno\b|\bnot\b|independent|\bblocks\b|\bbefore\b|并行|不|无|可能|独立/i;
const allOthers = /\ball (?:\w+ ){0,3}stories\b|\b(?:previous|earlier|prior) (?:user )?stor|所有/i;

const numbersIn = (text: string) =>
  [...text.matchAll(story)].flatMap(([, list = '']) =>
    list.split(/[^\d–-]+/).flatMap((range) => {
      const [from = 0, to = from] = range.split(/[–-]/).map(Number);
      return Array.from({ length: Math.max(1, to - from + 1) }, (_, step) => from + step);
    }),
  );

interface Phase {
  tasks: BoxTask[];
  number: number | undefined;
  story: number | undefined;
}

/** The stories that each is said to need. One of which nothing is said has no entry. */
function statedNeeds(source: PlanSource, phases: Phase[]): Map<Phase, Set<Phase>> {
  const stories = phases.filter((phase) => phase.story !== undefined);
  const needs = new Map<Phase, Set<Phase>>();
  for (const { kind, text } of markdownOf(source).lines) {
    const [, number, said = ''] = (kind === 'text' && subject.exec(text.slice(0, 1000))) || [];
    const own = stories.find((phase) => phase.story === Number(number));
    if (!own || !statesOrder.test(said)) continue;
    const found = needs.get(own) ?? new Set();
    needs.set(own, found);
    for (const clause of said.split(/ [-–—]+ |[;；，()]|\. |\bbut\b|, (?=[a-z])(?!and)/)) {
      const [before = ''] = clause.split(ordersNothing);
      const numbered = Array.from(before.matchAll(/\bPhase (\d+)/gi), ([, digits]) => Number(digits));
      for (const other of stories) {
        const isEarlier = stories.indexOf(other) < stories.indexOf(own);
        const isNamed = numbersIn(before).includes(other.story ?? -1) || numbered.includes(other.number ?? -1);
        if (isEarlier ? isNamed || allOthers.test(before) : isNamed && statesOrder.test(before)) found.add(other);
      }
    }
    found.delete(own);
  }
  return needs;
}

/**
 * Replaces "each phase waits for the one before" where the prose says otherwise. `written` holds the edges that stay.
 * A story then waits for the phase before the stories and for those that it names, and the phase after them for all.
 */
export function orderStories(
  source: PlanSource,
  written: Map<BoxTask, Set<BoxTask>>,
  headingOf: (task: BoxTask) => { text: string } | undefined,
): void {
  const byHeading = new Map<unknown, Phase>();
  for (const task of written.keys()) {
    const heading = headingOf(task);
    const text = heading?.text.slice(0, 300) ?? '';
    const [story, another] = numbersIn(text);
    const number = Number(/\bPhase (\d+)/i.exec(text)?.[1]);
    const phase = byHeading.get(heading) ?? { tasks: [], number, story: another === undefined ? story : undefined };
    byHeading.set(heading, phase);
    phase.tasks.push(task);
  }
  const phases = [...byHeading.values()];
  const pointsForward = [...written].some(([task, others]) =>
    [...others].some((other) => other.box.line > task.box.line && headingOf(other) !== headingOf(task)),
  );
  const needs = pointsForward || phases.length > 100 ? new Map<Phase, Set<Phase>>() : statedNeeds(source, phases);
  if (needs.size === 0) return;

  const waits = new Map<Phase, Set<Phase>>();
  let [base, stories]: [Phase[], Phase[]] = [[], []];
  for (const phase of phases) {
    const earlier = [...(needs.get(phase) ?? stories)].filter((other) => waits.has(other));
    waits.set(phase, new Set([...(earlier.some((other) => stories.includes(other)) ? [] : base), ...earlier]));
    if (phase.story !== undefined) stories.push(phase);
    else if (phase.tasks.some((task) => !task.aside)) [base, stories] = [[phase], []];
  }
  // A story may need a later one, unless that makes a cycle.
  for (const [phase, others] of needs) {
    for (const other of others) {
      const reached = new Set([other]);
      for (const each of reached) {
        const named = each.tasks.flatMap((task) =>
          [...(written.get(task) ?? [])].map((to) => byHeading.get(headingOf(to))),
        );
        for (const next of [...(waits.get(each) ?? []), ...named]) reached.add(next ?? each);
      }
      if (!reached.has(phase)) waits.get(phase)?.add(other);
    }
  }

  let edges = 0;
  for (const [phase, others] of waits) {
    const reached = new Set(others);
    const required = (each: Phase) => each.tasks.filter((task) => !task.aside);
    for (const each of reached)
      if (required(each).length === 0) for (const next of waits.get(each) ?? []) reached.add(next);
    const boundary = [...reached].flatMap(required);
    edges += boundary.length * phase.tasks.length;
    checkSize(source, { edges });
    const own = new Set(phase.tasks.map(({ item }) => item.id));
    for (const task of phase.tasks) {
      task.item.dependsOn = [...new Set([...(written.get(task) ?? []), ...boundary])].map(({ item }) => item.id);
      if (needs.has(phase)) task.item.after = task.item.after.filter((id) => own.has(id));
    }
  }
}
