// Reads issues whole: with their links and comments, over any number of pages.

import { Refusal } from '../errors.ts';
import { some } from '../text/text.ts';
import { allNodes, type GitHub, type Page } from './gh.ts';
import type { Selection } from './selection.ts';

export interface Actor {
  login: string;
  __typename: string;
}

/** An issue's or a comment's text, and whose it is. An account that was deleted is null. */
export interface Written {
  body: string;
  author: Actor | null;
  editor: Actor | null;
  authorAssociation: string;
}

export interface Remark extends Written {
  isMinimized: boolean;
  createdAt: string;
}

export interface Comment extends Remark {
  viewerDidAuthor: boolean;
}

/** It may lie in another repository, so only its `url` tells which it is. */
export interface Link {
  number: number;
  url: string;
  state: 'OPEN' | 'CLOSED';
}

interface Lists {
  subIssues: Link;
  blockedBy: Link;
  comments: Comment;
}

type Own = Link & Written & { title: string };
/** `lastClosed` is when it was last closed, whatever it is now. */
export type Issue = Own & { lastClosed?: string } & { [Name in keyof Lists]: Lists[Name][] };
type FirstPages = Own & { closings: { nodes: ({ createdAt: string } | null)[] } } & {
  [Name in keyof Lists]: Page<Lists[Name]>;
};

const WRITTEN = 'body author { login __typename } editor { login __typename } authorAssociation';
const LINK = 'number url state';
const LISTS = { subIssues: LINK, blockedBy: LINK, comments: `${WRITTEN} viewerDidAuthor isMinimized createdAt` };

const nodesOf = (fields: string) => `{ pageInfo { hasNextPage endCursor } nodes { ${fields} } }`;
const firstPages = Object.entries(LISTS).map(([name, fields]) => `${name}(first: 50) ${nodesOf(fields)}`);
const CLOSINGS =
  'closings: timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) { nodes { ... on ClosedEvent { createdAt } } }';
const ISSUE = `${LINK} title ${WRITTEN} ${CLOSINGS} ${firstPages.join(' ')}`;

/** `head` is the query's name, and `types` declare its own variables. */
async function inRepository<T>(github: GitHub, head: string, types: string, fields: string, variables: object) {
  const [owner, name] = github.name.split('/');
  const query = `query ${head}($owner: String!, $name: String!, ${types}) { repository(owner: $owner, name: $name) { ${fields} } }`;
  return (await github.graphql<{ repository: T }>(query, { owner, name, ...variables })).repository;
}

async function allPages<Node>(page: (after: string | null) => Promise<Page<Node>>): Promise<Node[]> {
  return allNodes(await page(null), page);
}

/** Those that are selected, oldest first, and their open sub-issues in this repository. Only numbers can name closed ones. */
export async function readIssues(github: GitHub, selection: Selection): Promise<Issue[]> {
  const issues = new Map<number, Issue>();
  if (selection.kind === 'numbers')
    for (const number of selection.numbers) issues.set(number, await readIssue(github, number));
  else for (const first of await listOpen(github, selection)) issues.set(first.number, await whole(github, first));
  for (const { subIssues, state } of issues.values()) {
    for (const { number, url } of state === 'OPEN' ? subIssues.filter((one) => one.state === 'OPEN') : [])
      if (!issues.has(number) && url === `${github.url}/issues/${number}`)
        issues.set(number, await readIssue(github, number));
  }
  return [...issues.values()].sort((a, b) => a.number - b.number);
}

export async function readIssue(github: GitHub, number: number): Promise<Issue> {
  const fields = `issue(number: $number) { ${ISSUE} }`;
  const { issue } = await inRepository<{ issue: FirstPages }>(github, 'Issue', '$number: Int!', fields, { number });
  return whole(github, issue);
}

/** What reviewers have said of a pull request, if it has been closed and not merged. */
export async function readTurnedDown(github: GitHub, number: number): Promise<Remark[] | undefined> {
  const remarks = (name: string) => `${name}(last: 20) { nodes { ${WRITTEN} isMinimized createdAt } }`;
  const fields = `pullRequest(number: $number) { state ${remarks('comments')} ${remarks('reviews')} }`;
  type Found = { pullRequest: { state: string } & Record<'comments' | 'reviews', Pick<Page<Remark>, 'nodes'>> };
  const { pullRequest } = await inRepository<Found>(github, 'PullRequest', '$number: Int!', fields, { number });
  if (pullRequest.state !== 'CLOSED') return undefined;
  return [...pullRequest.comments.nodes, ...pullRequest.reviews.nodes]
    .filter((one) => one !== null)
    .sort((a, b) => a.createdAt.localeCompare(b.createdAt));
}

async function listOpen(github: GitHub, { kind, name }: Extract<Selection, { name: string }>): Promise<FirstPages[]> {
  const filter = kind === 'label' ? { labels: [name] } : { milestoneNumber: await milestoneNumber(github, name) };
  const fields = `issues(first: 50, after: $after, states: OPEN, filterBy: $filter, orderBy: {field: CREATED_AT, direction: ASC}) ${nodesOf(ISSUE)}`;
  const types = '$filter: IssueFilters!, $after: String';
  return allPages(
    async (after) =>
      (await inRepository<{ issues: Page<FirstPages> }>(github, 'Issues', types, fields, { filter, after })).issues,
  );
}

async function milestoneNumber(github: GitHub, name: string): Promise<string> {
  type Found = { milestones: Page<{ number: number; title: string }> };
  const fields = `milestones(first: 100, after: $after) ${nodesOf('number title')}`;
  const all = await allPages(
    async (after) => (await inRepository<Found>(github, 'Milestones', '$after: String', fields, { after })).milestones,
  );
  const found =
    all.find(({ title }) => title.trim().normalize().toLowerCase() === name.toLowerCase()) ??
    all.find(({ number }) => `${number}` === name);
  if (found) return `${found.number}`;
  const titles = all.map(({ title }) => title).reverse();
  throw new Refusal(`${github.name} has no milestone "${name}".`, `It has ${some(titles, 10) || 'none'}.`);
}

async function whole(github: GitHub, first: FirstPages): Promise<Issue> {
  const more =
    <Name extends keyof Lists>(name: Name) =>
    async (after: string | null) => {
      const fields = `issue(number: $number) { ${name}(first: 100, after: $after) ${nodesOf(LISTS[name])} }`;
      type Found = { issue: Record<Name, Page<Lists[Name]>> };
      const variables = { number: first.number, after };
      return (await inRepository<Found>(github, 'More', '$number: Int!, $after: String', fields, variables)).issue[
        name
      ];
    };
  return {
    ...first,
    lastClosed: first.closings.nodes[0]?.createdAt,
    subIssues: await allNodes(first.subIssues, more('subIssues')),
    blockedBy: await allNodes(first.blockedBy, more('blockedBy')),
    comments: await allNodes(first.comments, more('comments')),
  };
}
