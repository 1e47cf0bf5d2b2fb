// Issues as tasks. They never have conditions: nothing that is written in an issue is ever run.

import type { IssueTask } from '../engine/goal.ts';
import { addTo } from '../engine/graph.ts';
import { closingNothing, withoutSkippingCi } from '../text/git-words.ts';
import { sections } from '../text/markdown.ts';
import { oneLine, shorten, some } from '../text/text.ts';
import type { Issue, Link } from './issues.ts';
import { threadOf, visibleText, withoutUnseen } from './thread.ts';
import type { StrangerIn } from './writers.ts';

const MOST_OF_PARENT = 4000;

/**
 * A task waits for the issues that block it or a parent of it, and a parent for its sub-issues. An issue that cannot be
 * worked on is left out with a note, and holds up only those that wait for it. `done` are the addresses of the issues
 * whose work has landed already.
 */
export function tasksOfIssues(
  all: readonly Issue[],
  strangerIn: StrangerIn,
  done: ReadonlySet<string> = new Set(),
): { tasks: IssueTask[]; notes: string[] } {
  const reasons = new Map<string, string[]>();
  const leaveOut = ({ number }: Link, why: string) => addTo(reasons, why, `#${number}`);
  const usable = new Map<string, Issue>();
  for (const issue of all) {
    const stranger = strangerIn(issue);
    if (issue.state === 'CLOSED') leaveOut(issue, 'closed');
    else if (stranger) leaveOut(issue, `written by ${stranger}, who has no write access; --trust takes that in`);
    else usable.set(issue.url, issue);
  }
  const parents = new Map([...usable.values()].flatMap((issue) => issue.subIssues.map(({ url }) => [url, issue])));
  const waits = new Map([...usable].map(([url, issue]) => [url, waitsOf(issue, parents)]));

  const ready = new Set(done);
  const waiting = () => [...waits].filter(([url]) => !ready.has(url));
  for (let before = -1; before < ready.size; ) {
    before = ready.size;
    for (const [url, links] of waiting()) if (links.every((link) => ready.has(link.url))) ready.add(url);
  }

  const tasks = [...usable.values()].flatMap((issue) => {
    const links = waits.get(issue.url) ?? [];
    const nameOf = ({ url, number }: Link) => (url === issue.url.replace(/\d+$/, `${number}`) ? `#${number}` : url);
    if (ready.has(issue.url)) {
      const needs = links.filter(({ url }) => ready.has(url));
      return taskOf(issue, needs, parents.get(issue.url), strangerIn);
    }
    const missing = links.filter(({ url }) => !ready.has(url)).map(nameOf);
    leaveOut(issue, `waiting for ${some(missing)}, still open and not part of this run`);
    return [];
  });
  return { tasks, notes: [...reasons].map(([why, numbers]) => `Leaving out ${some(numbers, 20)}: ${why}.`) };
}

function waitsOf(issue: Issue, parents: ReadonlyMap<string, Issue>): Link[] {
  const line = new Set([issue]);
  for (const { url } of line) line.add(parents.get(url) ?? issue);
  // A parent that is blocked by its own sub-issue says nothing new.
  const below = (one: Issue) => (link: Link) => !isUnder(link.url, one, parents);
  const inherited = [...line].slice(1).flatMap((above) => above.blockedBy.filter(below(above)));
  const links = [...issue.blockedBy, ...inherited, ...issue.subIssues].filter(({ state }) => state === 'OPEN');
  return [...new Map(links.map((link) => [link.url, link])).values()];
}

function isUnder(url: string, above: Issue, parents: ReadonlyMap<string, Issue>): boolean {
  const parent = parents.get(url);
  return parent !== undefined && (parent === above || isUnder(parent.url, above, parents));
}

function taskOf(issue: Issue, needs: readonly Link[], parent: Issue | undefined, strangerIn: StrangerIn): IssueTask {
  const titleOf = ({ title, number }: Issue) => oneLine(withoutUnseen(title)) || `Issue ${number}`;
  const isParent = issue.subIssues.length > 0;
  return {
    id: `${issue.number}`,
    // It becomes a commit's subject.
    title: withoutSkippingCi(closingNothing(titleOf(issue))),
    description: sections(
      visibleText(issue.body),
      ...threadOf(issue, strangerIn).remarks,
      issue.lastClosed && 'The issue was closed, and has been reopened. Do what is still missing or wrong.',
      `From the issue ${issue.url}.${isParent ? ' Its sub-issues are done, so do only what they have left.' : ''}`,
      parent && `For background only, it is part of #${parent.number}: ${titleOf(parent)}`,
      parent && shorten(visibleText(parent.body), MOST_OF_PARENT),
    ),
    dependsOn: needs.map(({ number }) => `${number}`),
    reopened: issue.lastClosed,
    nature: isParent ? 'checkpoint' : undefined,
  };
}
