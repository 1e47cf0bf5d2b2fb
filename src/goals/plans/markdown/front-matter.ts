import { FAILSAFE_SCHEMA, load } from 'js-yaml';
import { isMapping } from '../../../text/json.ts';
import type { Edit, PlanSource } from '../plan.ts';
import { markdownOf } from './lines.ts';

function find(source: PlanSource, key: string) {
  const { frontMatter } = markdownOf(source);
  const match = new RegExp(`^(${key}:[ \t]*)(.*)((?:[\r\n]+[ \t-].*){0,1000})`, 'm').exec(frontMatter?.text ?? '');
  return match ? { match, offset: (frontMatter?.offset ?? 0) + match.index } : undefined;
}

/** A key's value, or the items of its list. Keys are parsed one by one, since tools write others that are not YAML. */
export function frontValues(source: PlanSource, key: string): string[] {
  const { match } = find(source, key) ?? {};
  if (!match) return [];
  try {
    const data = load(match[0], { schema: FAILSAFE_SCHEMA });
    return [isMapping(data) ? data[key] : []]
      .flat()
      .flatMap((value) => (typeof value === 'string' && value.trim()) || []);
  } catch {
    return [(match[2] ?? '').trim()];
  }
}

export const frontValue = (source: PlanSource, key: string): string | undefined => frontValues(source, key)[0];

/** The edit that gives a key this YAML for its value. None if the key is missing. */
export function setFrontValue(source: PlanSource, key: string, yaml: string): Edit[] {
  const found = find(source, key);
  if (!found) return [];
  const end = found.offset + (found.match[1] ?? '').length + (found.match[2] ?? '').length;
  return [{ start: found.offset + key.length + 1, end, text: ` ${yaml}` }];
}
