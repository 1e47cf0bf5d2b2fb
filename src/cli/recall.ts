import type { Recall } from '../run/executor.ts';

/** Loads the cluster's code only for a goal that has run on one. */
export const recall: Recall = async (context, cluster) =>
  (await import('../modes/cluster/coordinator.ts')).Coordinator.recall(context, cluster);
