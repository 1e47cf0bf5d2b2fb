// What commit messages are made of.

/** How a project writes its subjects. With nothing set, a subject is a task's title. */
export interface Convention {
  /** `type(scope): text`, `scope: text` or `[scope] text`. */
  form?: 'conventional' | 'area' | 'bracket';
  /** The types that are allowed. */
  types?: string[];
  /** The scopes or areas that are known, the most used first. */
  scopes?: string[];
  /** No other scope is allowed. */
  onlyScopes?: true;
  scope?: 'always' | 'never';
  /** Of the text. `lower` leaves a name such as API alone, and `no capital` does not. */
  case?: 'capital' | 'lower' | 'no capital' | 'all lower';
  fullStop?: boolean;
  longest?: number;
  /** Who signs commits off. */
  signOff?: string;
}

/** What is known of the message of some work. */
export interface Wording {
  /** Its agent's own message. */
  written?: string;
  /** What its files suggest. */
  type?: string;
  scope?: string;
  /** The message that the commit-msg hook took, less our own trailers. */
  taken?: { text: string; trailers: string[] };
  /** What that hook said, if it took none. */
  refusal?: string;
}
