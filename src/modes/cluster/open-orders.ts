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
  readonly #depot: GitTransport;
  readonly #prefix: string;
  /** By the key of their step. */
  readonly #open = new Map<string, PushedCommit>();
  readonly #unsent = new Set<PushedCommit>();
  readonly #spent: string[] = [];
  readonly #packing = pLimit(1);
  readonly #pushing = pLimit(1);
  /** Each order is a child of the one before, so that git sends only what differs. */
  #last: { commit: string; files: Files } | undefined;

  /** `journal` tells this journal from every other of the same goal. */
  constructor(repo: Repository, depot: GitTransport, goal: string, journal: string) {
    this.#repo = repo;
    this.#depot = depot;
    this.#prefix = `${REFS}/runs/${safeName(goal)}/${safeName(journal)}`;
  }

  get #lastRef(): string {
    return `${this.#prefix}/last`;
  }

  /** The orders that are on the remote, with the keys of their steps. */
  async list(): Promise<{ key: string; parcel: PushedCommit }[]> {
    return (await this.#depot.list(`${this.#prefix}/*/order`)).map((parcel) => ({
      key: (parcel.ref.split('/').at(-2) ?? '').replace(/-(\w+)\.\w+$/, ' $1'),
      parcel,
    }));
  }

  open(): PushedCommit[] {
    return [...this.#open.values()];
  }

  find(key: string): PushedCommit | undefined {
    return this.#open.get(key);
  }

  adopt(key: string, parcel: PushedCommit): void {
    this.#open.set(key, parcel);
  }

  async place(order: Order): Promise<PushedCommit> {
    const [files, holds] = [filesOfOrder(order), await commitsFor(order, this.#repo)];
    const parcel = await this.#packing(async () => {
      const commit = await this.#depot.pack(files, holds, { ref: this.#lastRef, after: this.#last });
      this.#last = { commit, files };
      // A step that was cancelled can be wanted again, under the same key.
      const name = `${order.step.key.replace(' ', '-')}.${randomBytes(4).toString('hex')}`;
      return { ref: `${this.#prefix}/${name}/order`, commit };
    });
    this.#unsent.add(parcel);
    await this.#pushing(() => this.#push());
    this.adopt(order.step.key, parcel);
    return parcel;
  }

  /** Its refs go with the next push. */
  close(key: string, result?: PushedCommit): void {
    this.#spent.push(...[this.#open.get(key), result].flatMap((parcel) => parcel?.ref ?? []));
    this.#open.delete(key);
  }

  /** Also takes the results of workers that were given up on. */
  async deleteAll(): Promise<void> {
    await this.#depot.delete((await this.#depot.list(`${this.#prefix}/*`)).map(({ ref }) => ref));
    await this.#depot.forget(this.#lastRef);
  }

  /** Orders that were placed during one push share the next. */
  async #push(): Promise<void> {
    const parcels = [...this.#unsent];
    const newest = parcels.at(-1);
    if (!newest) return;
    await this.#depot.push([...parcels, { ref: this.#lastRef, commit: newest.commit }], this.#spent.splice(0));
    for (const parcel of parcels) this.#unsent.delete(parcel);
  }
}

export const workflowOf = ({ ref }: PushedCommit) => ref.replace(`${REFS}/runs`, 'tillgreen').replace(/\/order$/, '');
