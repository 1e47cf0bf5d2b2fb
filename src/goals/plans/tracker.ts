// What issue trackers share: issues have parents and a priority, and only their dependencies order them.

import { addTo } from '../../engine/graph.ts';
import { shorten } from '../../text/text.ts';
import { checkSize, type PlanItem, type PlanSource } from './plan.ts';

export interface Issue extends Pick<PlanItem, 'id' | 'title' | 'status' | 'line' | 'nature'> {
  text: string;
  /** The lowest goes first. */
  rank: number;
  needs: string[];
  parent?: string | undefined;
  /** It only holds others together, and is no task. */
  isGroup?: boolean;
}

const maxParentText = 2000;

/** A child has its parents' dependencies. A parent waits for its children, which may have left it nothing to do. */
export function itemsOfIssues(
  source: PlanSource,
  issues: Issue[],
  onUnknown: (issue: Issue, id: string) => void,
): PlanItem[] {
  checkSize(source, { tasks: issues.length });
  const byId = new Map(issues.map((issue) => [issue.id.toLowerCase(), issue]));
  const find = (id = '') => byId.get(id.toLowerCase());
  const parents = new Map<Issue, Issue[]>();
  const beneath = new Map<Issue, Issue[]>();
  let edges = 0;
  for (const issue of issues) {
    const line = new Set([issue]);
    for (const each of line) line.add(find(each.parent) ?? issue);
    parents.set(issue, [...line].slice(1));
    for (const parent of line) if (parent !== issue && !issue.isGroup) addTo(beneath, parent, issue);
    edges += line.size;
    checkSize(source, { edges });
  }

  return issues
    .filter(({ isGroup }) => !isGroup)
    .sort((a, b) => a.rank - b.rank)
    .map((issue) => {
      const { id, title, status, line, text } = issue;
      const above = parents.get(issue) ?? [];
      const children = beneath.get(issue) ?? [];
      if (status === 'open') for (const name of issue.needs) if (!find(name)) onUnknown(issue, name);
      const stated = (owner: Issue) =>
        owner.needs
          .flatMap((name) => find(name) ?? [])
          .filter((other) => !above.includes(other) && (owner === issue || !parents.get(other)?.includes(owner)))
          .flatMap((other) => (other.isGroup ? (beneath.get(other) ?? []) : other));
      const needs = [...[issue, ...above].flatMap(stated), ...children].filter((other) => other !== issue);
      edges += needs.length;
      checkSize(source, { edges });
      const [parent] = above;
      const inherited = parent?.text ? `\n\nFrom "${parent.title}":\n\n${shorten(parent.text, maxParentText)}` : '';
      return {
        id,
        title,
        details: text + inherited,
        ownText: text,
        headings: above.map((each) => each.title).reverse(),
        line,
        status,
        dependsOn: [...new Set(needs.map((other) => other.id))],
        after: [],
        nature: issue.nature ?? (children.length > 0 ? 'checkpoint' : undefined),
      };
    });
}
