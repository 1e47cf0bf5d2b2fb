// The orders of one journal on the remote. Their refs are the record of what is under way, so a run that was killed
// needs no other: each names the step that it is for, and the workflow that carries it out.

import { randomBytes } from 'node:crypto';
import pLimit from 'p-limit';
import type { Repository } from '../../git/repository.ts';
import { safeName } from '../../text/safe-name.ts';
import { commitsFor, filesOfOrder, type Order } from './order.ts';
import type { PushedCommit } from './protocol.ts';
import { type Files, type GitTransport, REFS } from './transport.ts';

export class OpenOrders {
  readonly #repo: Repository;
  readonly #transport: GitTransport;
  readonly #prefix: string;
  readonly #lastRef: string;
  /** By the key of their step. */
  readonly #open = new Map<string, PushedCommit>();
  readonly #unsent = new Set<PushedCommit>();
  readonly #spent: string[] = [];
  readonly #packing = pLimit(1);
  readonly #pushing = pLimit(1);
  /** Each order is a child of the one before, so that git sends only what differs. */
  #last: { commit: string; files: Files } | undefined;

  /** `journal` tells this journal from every other of the same goal. */
  constructor(repo: Repository, transport: GitTransport, goal: string, journal: string) {
    this.#repo = repo;
    this.#transport = transport;
    this.#prefix = `${REFS}/runs/${safeName(goal)}/${safeName(journal)}`;
    this.#lastRef = `${this.#prefix}/last`;
  }

  /** The orders that are on the remote, with the keys of their steps. */
  async list(): Promise<{ key: string; pushed: PushedCommit }[]> {
    return (await this.#transport.list(`${this.#prefix}/*/order`)).map((pushed) => ({
      key: (pushed.ref.split('/').at(-2) ?? '').replace(/-(\w+)\.\w+$/, ' $1'),
      pushed,
    }));
  }

  open(): PushedCommit[] {
    return [...this.#open.values()];
  }

  find(key: string): PushedCommit | undefined {
    return this.#open.get(key);
  }

  adopt(key: string, pushed: PushedCommit): void {
    this.#open.set(key, pushed);
  }

  async place(order: Order): Promise<PushedCommit> {
    const commits = await commitsFor(order, this.#repo);
    const [files, holds] = await this.#transport.withLfs(filesOfOrder(order), commits, order.state.base);
    const pushed = await this.#packing(async () => {
      const commit = await this.#transport.pack(files, holds, { ref: this.#lastRef, after: this.#last });
      this.#last = { commit, files };
      // A step that was cancelled can be wanted again, under the same key.
      const name = `${order.step.key.replace(/[^\w-]/g, '-')}.${randomBytes(4).toString('hex')}`;
      return { ref: `${this.#prefix}/${name}/order`, commit };
    });
    this.#unsent.add(pushed);
    await this.#pushing(() => this.#push());
    this.adopt(order.step.key, pushed);
    return pushed;
  }

  /** Its refs go with the next push. */
  close(key: string, result?: PushedCommit): void {
    this.#spent.push(...[this.#open.get(key), result].flatMap((pushed) => pushed?.ref ?? []));
    this.#open.delete(key);
  }

  /** Also takes the results of workers that were given up on. */
  async deleteAll(): Promise<void> {
    await this.#transport.delete((await this.#transport.list(`${this.#prefix}/*`)).map(({ ref }) => ref));
    await this.#transport.forget(this.#lastRef);
  }

  /** Orders that were placed during one push share the next. */
  async #push(): Promise<void> {
    const parcels = [...this.#unsent];
    const newest = parcels.at(-1);
    if (!newest) return;
    await this.#transport.push([...parcels, { ref: this.#lastRef, commit: newest.commit }], this.#spent.splice(0));
    for (const pushed of parcels) this.#unsent.delete(pushed);
  }
}

export const workflowOf = ({ ref }: PushedCommit) => ref.replace(`${REFS}/runs`, 'tillgreen').replace(/\/order$/, '');
