// Words that git and its hosts act on, made harmless in text that an agent wrote.

const CLOSES =
  /\b((?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?)[\s:*_]+)((?:issues?\s+)?(?:[\w./-]*#\d+|gh-\d+|https?:\/\/\S+\/(?:issues|work_items)\/\d+|[A-Z][A-Z\d]+-\d+\b))/gi;
/** A Jira key is in capitals. Otherwise it is a name, such as utf-8. */
const NAME = /^(?!gh-)[a-z][a-z\d]*-\d+$|^(?:UTF|SHA|ISO|RFC)-/;
const TRAILER = /\b(Tillgreen-\w+|(?:\w+-){1,4}by|Change-Id|skip-checks)\s*:/gi;
const SKIPS_CI = /\[((?:skip|no) (?:ci|actions)|(?:ci|actions) skip)\]/gi;

/** "Fixes #12" still names the issue, and no longer closes it. */
export function closingNothing(text: string): string {
  return text.replace(CLOSES, (all, verb: string, issue: string) => (NAME.test(issue) ? all : `${verb}(see ${issue})`));
}

/** However it is wrapped, none of its lines is a trailer that says whose a commit is, and it switches no CI off. */
export function withoutTrailers(text: string): string {
  return withoutSkippingCi(text.replace(TRAILER, '$1'));
}

export function withoutSkippingCi(text: string): string {
  return text.replace(SKIPS_CI, '$1');
}
