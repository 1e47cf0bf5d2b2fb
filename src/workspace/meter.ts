import type { Stretch, Use } from '../engine/events.ts';
import type { Outcome } from '../engine/results.ts';
import type { Step } from '../engine/steps.ts';

/** Notes what one step spends its time on. Results cannot tell: they leave out set-up, reruns and what was cancelled. */
export class Meter {
  readonly #noted: { use: Use; from: number; to: number; gates: number }[] = [];
  readonly #gates: readonly string[];
  /** Set for a check of the whole branch. */
  readonly #use: Use | undefined;
  /** The commit that the step is about. A command on any other is a rerun, as is one that has run on it already. */
  #subject: string | undefined;
  readonly #seen = new Set<string>();

  constructor(step: Step, gates: readonly string[]) {
    this.#gates = gates;
    this.#use = step.name === 'check-tip' ? 'first' : step.name.includes('final') ? 'final' : undefined;
    this.#subject = 'candidate' in step ? step.candidate : undefined;
  }

  /** Call what it gives once the workspace is ready. */
  beginSetup(): () => void {
    return this.#begin('setup');
  }

  /** Times a command's run. `task` is the one whose condition it is. */
  async command(
    command: string,
    commit: string | undefined,
    task: string | undefined,
    running: Promise<Outcome>,
  ): Promise<Outcome> {
    const id = JSON.stringify([command, task]);
    const isGate = this.#gates.includes(command);
    this.#subject ??= commit;
    const isRerun = commit !== this.#subject || this.#seen.has(id);
    if (!isRerun) this.#seen.add(id);
    // The commit hook belongs to no task, and is as good as a gate.
    const use = isRerun ? 'reruns' : isGate || task === undefined ? 'gates' : 'conditions';
    const end = this.#begin(this.#use ?? use);
    let outcome: Outcome | undefined;
    try {
      outcome = await running;
      return outcome;
    } finally {
      // A few of a gate's tests are no run of it.
      end(Number(isGate && !outcome?.narrowed));
    }
  }

  get stretches(): Stretch[] {
    const now = Date.now();
    return this.#noted.map(({ use, from, to, gates }) => ({
      use,
      ago: now - from,
      ms: to - from,
      ...(gates > 0 && { gates }),
    }));
  }

  #begin(use: Use): (gates?: number) => void {
    const from = Date.now();
    return (gates = 0) => {
      const to = Date.now();
      if (to > from || gates > 0) this.#noted.push({ use, from, to, gates });
    };
  }
}
