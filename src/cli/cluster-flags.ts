import type { Cluster } from '../engine/events.ts';
import { Refusal } from '../errors.ts';

export interface ClusterFlags {
  temporal?: string;
  remote?: string;
}

/** Where the cluster is. It takes both flags. */
export function clusterOf({ temporal, remote }: ClusterFlags): Cluster {
  if (temporal && remote) return { address: temporal, remote };
  throw temporal
    ? new Refusal(
        '--temporal needs --remote: code moves between the machines through git.',
        'Add --remote GIT_URL, a repository that all of them can push to.',
      )
    : new Refusal('--temporal is missing.', 'Add --temporal HOST:PORT, the address of your Temporal server.');
}
