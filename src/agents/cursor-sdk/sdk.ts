// Types for the part of `@cursor/sdk` that we use. The package is optional, so its own cannot be imported.

export interface Sdk {
  Agent: {
    create(options: object): Promise<SdkAgent>;
    resume(id: string, options: object): Promise<SdkAgent>;
  };
  Cursor: { models: { list(options: object): Promise<{ id: string }[]> } };
  JsonlLocalAgentStore?: new (folder: string) => object;
}

export interface SdkAgent {
  readonly agentId: string;
  send(prompt: string): Promise<SdkRun>;
  close(): void;
}

export interface SdkRun {
  stream(): AsyncIterable<unknown>;
  /** A run that fails resolves too. */
  wait(): Promise<{
    status: string;
    result?: string;
    error?: SdkError;
    usage?: SdkTokens;
    git?: { branches?: { branch?: string }[] };
  }>;
  cancel(): Promise<void>;
}

/** `inputTokens` includes the cached ones. */
export interface SdkTokens {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
}

/** A thrown error has all of these; a failed run has only `message` and `code`. */
export interface SdkError {
  message?: string;
  name?: string;
  code?: string;
  status?: number;
  retryAfterMs?: number;
}
