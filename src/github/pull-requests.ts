// Opens a branch's pull request, or renews the one that it has. GitHub is always asked first, so none is made twice.

import { mask } from '../secrets/mask.ts';
import { closingNothing } from '../text/git-words.ts';
import { firstBytes } from '../text/plain-text.ts';
import { oneLine, shorten } from '../text/text.ts';
import { Declined, type GitHub } from './gh.ts';

/** GitHub allows 65,536 characters. */
const MOST_BODY_BYTES = 65_000;
const MOST_TITLE = 200;

interface PullRequest {
  number: number;
  node_id: string;
  html_url: string;
  state: 'open' | 'closed';
  draft: boolean;
  head: { sha: string };
}

export interface Request {
  /** OWNER:BRANCH. */
  head: string;
  /** What `head` is at. */
  commit: string;
  base: string;
  title: string;
  body: string;
  draft: boolean;
}

export interface Outcome {
  /** `closed`: a person has closed or merged the one with this very commit. */
  how: 'opened' | 'updated' | 'closed';
  url: string;
}

const pullRequestsOf = (github: GitHub, head: string) =>
  github.rest<PullRequest[]>('GET', `pulls?${new URLSearchParams({ head, state: 'all', per_page: '100' })}`);

export async function openPullRequest(github: GitHub, { commit, ...request }: Request): Promise<Outcome> {
  const earlier = await pullRequestsOf(github, request.head);
  const open = earlier.find(({ state }) => state === 'open');
  const body = fitBody(mask(request.body));
  if (open) {
    await github.rest('PATCH', `pulls/${open.number}`, { body });
    // One that was opened before the review came up must not look ready to merge.
    if (request.draft && !open.draft) await makeDraft(github, open).catch(unlessAboutDrafts);
    return { how: 'updated', url: open.html_url };
  }
  const closed = earlier.find(({ head }) => head.sha === commit);
  if (closed) return { how: 'closed', url: closed.html_url };

  const title = shorten(closingNothing(oneLine(mask(request.title))), MOST_TITLE);
  const create = (more: Partial<Request>) => github.rest<PullRequest>('POST', 'pulls', { ...request, body, ...more });
  const created = await create({ title }).catch((error: unknown) => {
    unlessAboutDrafts(error);
    return create({ title: `[Needs review] ${title}`, draft: false });
  });
  return { how: 'opened', url: created.html_url };
}

/** Closes the open pull request of `head`, with `why` as its text. Gives whether there was one. */
export async function closePullRequest(github: GitHub, head: string, why: string): Promise<boolean> {
  const open = (await pullRequestsOf(github, head)).filter(({ state }) => state === 'open');
  for (const { number } of open) await github.rest('PATCH', `pulls/${number}`, { state: 'closed', body: why });
  return open.length > 0;
}

function makeDraft(github: GitHub, { node_id: id }: PullRequest): Promise<unknown> {
  const query =
    'mutation Draft($id: ID!) { convertPullRequestToDraft(input: {pullRequestId: $id}) { clientMutationId } }';
  return github.graphql(query, { id });
}

/** Some of GitHub's plans have no drafts. */
function unlessAboutDrafts(error: unknown): void {
  if (!(error instanceof Declined && /draft.*not supported/i.test(error.message))) throw error;
}

/** The report puts what matters first, so a long one loses its end. */
function fitBody(body: string): string {
  if (Buffer.byteLength(body) <= MOST_BODY_BYTES) return body;
  const lines = firstBytes(body, MOST_BODY_BYTES).split('\n').slice(0, -1);
  let fence: { marks: string; at: number } | undefined;
  for (const [at, line] of lines.entries()) {
    const marks = /^\s*(`{3,})/.exec(line)?.[1];
    if (marks && !fence) fence = { marks, at };
    else if (fence && line.trim() === fence.marks) fence = undefined;
  }
  return `${lines.slice(0, fence?.at).join('\n')}\n\n_Cut short for GitHub. The commits have the rest._\n`;
}
