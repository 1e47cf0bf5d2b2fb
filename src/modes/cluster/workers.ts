// Workers that have shown that they cannot serve a run, or one of its agents. They are passed over while others poll.

import { failedAtOnce } from '../../engine/agent-choice.ts';
import type { Event } from '../../engine/events.ts';
import type { StartedTurn } from '../../engine/state.ts';

/** The key of those that can serve no step at all. No agent has this name. */
const EVERY_STEP = '';

export class KnownWorkers {
  /** Told once of each worker that is ruled out while others are left. */
  onNews: (text: string) => void = () => {};
  readonly #polling: () => Promise<string[]>;
  /** By agent. */
  readonly #unfit = new Map<string, Set<string>>();
  /** Both hold `${worker} ${agent}`. */
  readonly #proven = new Set<string>();
  readonly #told = new Set<string>();

  constructor(polling: () => Promise<string[]>) {
    this.#polling = polling;
  }

  /** Who must leave a step to others. Nobody once no other is left, so that the run ends with their reason. */
  async passedOver(agent = EVERY_STEP): Promise<string[]> {
    const unfit = [...new Set([EVERY_STEP, agent])].flatMap((key) => [...(this.#unfit.get(key) ?? [])]);
    return unfit.length > 0 && (await this.#polling()).some((worker) => !unfit.includes(worker)) ? unfit : [];
  }

  /** Without `agent`, it holds for every step. False if no other worker is left. */
  async ruleOut(worker: string, why: string, agent = EVERY_STEP): Promise<boolean> {
    this.#unfit.set(agent, new Set(this.#unfit.get(agent)).add(worker));
    if ((await this.passedOver(agent)).length === 0) return false;
    if (!this.#told.has(`${worker} ${agent}`))
      this.onNews(`The worker ${worker} is passed over for ${agent || 'this run'}, until it is restarted. ${why}`);
    this.#told.add(`${worker} ${agent}`);
    return true;
  }

  /** A turn's events, for the journal. What may be one machine's fault counts only as an interruption. */
  async judge(worker: string, { agent, resume }: StartedTurn, events: Event[]): Promise<Event[]> {
    const [end, captured] = events;
    if (end?.type !== 'turn-ended' || captured?.type !== 'captured') return events;
    const key = `${worker} ${agent}`;
    const stumbled = !resume && failedAtOnce(end, captured.changed);
    if (end.outcome === 'unusable' || (stumbled && !this.#proven.has(key))) {
      if (await this.ruleOut(worker, end.message ?? '', agent)) return [{ ...end, outcome: 'interrupted' }, captured];
    } else if (!stumbled) {
      if (end.outcome === 'finished') {
        this.#proven.add(key);
        this.#unfit.get(agent)?.delete(worker);
      }
      return events;
    }
    // It fails on every machine, or on one where it has worked, so the others may have been blamed wrongly.
    this.#unfit.delete(agent);
    return events;
  }
}
