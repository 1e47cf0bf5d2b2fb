// What a coordinator and its workers say to each other. Temporal carries only the small things here; orders and
// results are commits, and travel through the git remote.

export const WORKFLOW = 'tillgreenStep';
/** A query that any worker answers, however busy it is. */
export const PING = 'ping';
/** The type of the failure with which a worker says that it cannot serve the run. */
export const REFUSED = 'Refusal';
/** The type of the failure with which a worker that is `passedOver` hands a step back. */
export const DECLINED = 'Declined';

/** A commit on the remote, and a ref that leads to it. */
export interface PushedCommit {
  ref: string;
  commit: string;
}

/** A workflow's input. Its output, and the details of its heartbeats, are the `PushedCommit` of a result. */
export interface WorkflowInput {
  /** Of tillgreen. An order holds a `State`, which only the same release can be trusted to read. */
  version: string;
  order: PushedCommit;
  heartbeatMs: number;
  /** The identities of the workers that must leave it to others. */
  passedOver?: string[];
}

export interface Activities {
  carryOut(input: WorkflowInput): Promise<PushedCommit>;
}
