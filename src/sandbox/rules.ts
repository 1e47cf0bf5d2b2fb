import { isWithin } from '../files/globs.ts';

/** Holds for a real path and all under it, but for what has a rule of its own. With no rule, nothing is writable. */
export interface Rule {
  path: string;
  writable: boolean;
}

/** The rules that make a difference, from outer to inner. Of two for one path, the later holds. */
export function settle(rules: readonly Rule[]): Rule[] {
  const settled: Rule[] = [];
  const byPath = new Map(rules.map((rule) => [rule.path, rule]));
  for (const rule of [...byPath.values()].sort((a, b) => a.path.length - b.path.length))
    if (rule.writable !== isWritable(settled, rule.path)) settled.push(rule);
  return settled;
}

/** `rules` are from outer to inner. */
export function isWritable(rules: readonly Rule[], path: string): boolean {
  return rules.findLast((rule) => isWithin(path, rule.path))?.writable ?? false;
}
