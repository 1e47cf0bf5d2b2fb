import { asObject, isMapping, parseObject, printJson } from '../text/json.ts';

const CLASH = Symbol('clash');

/**
 * A three-way merge of a package.json by its keys. Two tasks that each add a dependency touch neighbouring lines, which
 * git calls a conflict. Undefined when they really disagree.
 */
export function mergeManifest(base: string, ours: string, theirs: string): string | undefined {
  const [old, landed, own] = [base, ours, theirs].map((text) => parseObject(text));
  const merged = old && landed && own ? merge(old, landed, own, '') : CLASH;
  return isMapping(merged) ? printJson(merged, ours) : undefined;
}

function merge(base: unknown, ours: unknown, theirs: unknown, name: string): unknown {
  const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);
  if (same(base, theirs) || same(ours, theirs)) return ours;
  if (same(base, ours)) return theirs;
  const [old, landed, own] = [base === undefined ? {} : asObject(base), asObject(ours), asObject(theirs)];
  // In `exports` and `imports` the order of keys has a meaning.
  if (!old || !landed || !own || name === 'exports' || name === 'imports') return CLASH;
  const keys = [...new Set([...Object.keys(landed), ...Object.keys(own)])];
  if (/dependencies$/i.test(name)) keys.sort((a, b) => a.localeCompare(b, 'en'));
  const entries = keys.map((key) => [key, merge(old[key], landed[key], own[key], key)] as const);
  return entries.some(([, value]) => value === CLASH) ? CLASH : Object.fromEntries(entries);
}
