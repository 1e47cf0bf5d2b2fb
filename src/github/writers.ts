// Whose text may reach an agent. An author's association says too little: a member may have no write access, and a
// private one looks like any contributor.

import { Declined, type GitHub } from './gh.ts';
import type { Actor, Written } from './issues.ts';

/** The name of whoever wrote or edited a text without write access, if anyone did. */
export type StrangerIn = (text: Written) => string | undefined;

const nameOf = (actor: Actor | null) =>
  actor ? `${actor.login}${actor.__typename === 'Bot' ? '[bot]' : ''}` : 'a deleted account';

/** Looks up everyone who wrote in `issues`, but those that the user `trusts`. */
export async function findStrangers(
  github: GitHub,
  issues: readonly (Written & { comments?: readonly Written[] })[],
  trusts: readonly string[],
  note: (text: string) => void,
): Promise<StrangerIn> {
  const verdicts = new Map(trusts.map((login) => [login.toLowerCase(), true]));
  let mayAsk = true;
  const canWrite = async ({ login }: Actor) => {
    try {
      const { permission } = await github.rest<{ permission: string }>('GET', `collaborators/${login}/permission`);
      return permission === 'admin' || permission === 'write';
    } catch (error) {
      if (!(error instanceof Declined)) throw error;
      if (error.status === 403) {
        mayAsk = false;
        note(`GitHub does not tell your login who can write to ${github.name}. Name them with --trust.`);
      }
      return false;
    }
  };
  const strangerIn: StrangerIn = ({ author, editor }) =>
    [author, editor ?? author].map(nameOf).find((name) => !verdicts.get(name.toLowerCase()));
  const judge = async ({ author, editor, authorAssociation }: Written) => {
    if (author && authorAssociation === 'OWNER') verdicts.set(nameOf(author).toLowerCase(), true);
    for (const actor of [author, editor]) {
      const key = nameOf(actor).toLowerCase();
      if (mayAsk && actor?.__typename === 'User' && !verdicts.has(key)) verdicts.set(key, await canWrite(actor));
    }
  };
  for (const issue of issues) {
    await judge(issue);
    if (!strangerIn(issue)) for (const comment of issue.comments ?? []) await judge(comment);
  }
  return strangerIn;
}
