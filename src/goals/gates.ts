import type { Gate, Goal } from '../engine/goal.ts';

/** Gates as a goal holds them. A command that is listed twice runs wherever either entry would. */
export function gateFields(all: readonly Gate[]): Pick<Goal, 'gates' | 'gateInputs'> {
  const gates = [...new Set(all.map(({ run }) => run))];
  const gateInputs = gates.flatMap((run) => {
    const entries = all.filter((gate) => gate.run === run);
    const lists = entries.map(({ inputs }) => inputs);
    const dormant = entries.every((gate) => gate.dormant) || undefined;
    // In a joined list, a `!` would take back what another entry matched.
    const isJoinable = lists.every((list, at) => list && (at === 0 || !list.some((glob) => glob.startsWith('!'))));
    return isJoinable ? { run, inputs: lists.flatMap((list) => list ?? []), dormant } : [];
  });
  return { gates, gateInputs: gateInputs.length > 0 ? gateInputs : undefined };
}
