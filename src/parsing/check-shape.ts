import type * as z from 'zod/mini';
import { isMapping } from '../text/json.ts';
import { type Fault, maxFaults, type Place, quote } from './faults.ts';

type Issue = z.core.$ZodIssue;

const typeWords: Record<string, string> = {
  string: 'text',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping of keys to values',
};

/** Validates a value, and says in plain words what is wrong with it. `name` is what the whole value is called. */
export function checkShape<S extends z.ZodMiniType>(
  schema: S,
  value: unknown,
  name: string,
): { data?: z.output<S>; faults: Fault[] } {
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return { data: result.data, faults: [] };
  const faults: Fault[] = [];

  function explain(issue: Issue, parent: Place): void {
    if (faults.length > maxFaults) return;
    const place = [...parent, ...issue.path];
    const key = place.findLast((step) => typeof step === 'string');
    const subject = key === undefined ? name : `${typeof place.at(-1) === 'number' ? 'an entry of ' : ''}${quote(key)}`;
    const say = (words: string) => faults.push({ place, message: `${subject} ${words}` });
    const expected = expectedTypes(issue);
    const isBareCommand = key === 'done_when' && typeof issue.input === 'string';
    if (expected)
      say(wrongType(issue.input, expected) + (isBareCommand ? '; put `command_passes:` before a command' : ''));
    else if (issue.code === 'invalid_value') say(`must be one of ${issue.values.join(', ')}`);
    else if (issue.code === 'invalid_union') {
      // The forms of a union differ in type, so at most one of them is what the user meant.
      for (const inner of issue.errors.find((form) => !formTypes(form)) ?? []) explain(inner, place);
    } else if (issue.code === 'unrecognized_keys') {
      for (const [index, message] of issue.message.split('\n').entries()) {
        faults.push({ place: [...place, issue.keys[index] ?? ''], message, onKey: true });
      }
    } else if (issue.code === 'custom' && issue.params?.onKey) {
      faults.push({ place, message: `${subject} ${issue.message}`, onKey: true });
    } else say(issue.message);
  }

  for (const issue of result.error.issues) explain(issue, []);
  // "Needs a condition" only repeats that the condition's key was unknown.
  const holders = new Set(faults.filter(({ onKey }) => onKey).map(({ place }) => place.slice(0, -1).join()));
  return { faults: faults.filter(({ place, onKey }) => onKey || !holders.has(place.join())) };
}

/** The types that would have done, when the value's type is all that the issue is about. */
function expectedTypes(issue: Issue): string[] | undefined {
  if (issue.code === 'invalid_type') return [issue.expected];
  if (issue.code !== 'invalid_union') return undefined;
  const forms = issue.errors.map(formTypes);
  // YAML reads the command `echo a: b` as a mapping, and no key of ours has a blank.
  const keys = isMapping(issue.input) ? Object.keys(issue.input) : [];
  if (forms.flat().includes('string') && keys.length === 1 && keys[0]?.includes(' ')) return ['string'];
  return forms.every((form) => form !== undefined) ? forms.flat() : undefined;
}

const formTypes = ([first]: Issue[]) => (first?.path.length === 0 ? expectedTypes(first) : undefined);

function wrongType(input: unknown, expected: string[]): string {
  if (input === undefined) return 'is missing';
  if (input === null) return 'has no value';
  const takesText = expected.includes('string');
  const types = [...new Set(expected)].filter((type) => !takesText || type !== 'boolean');
  const shown = expected.includes('boolean') ? types.filter((type) => type !== 'number') : types;
  const found = Array.isArray(input) ? 'a list' : isMapping(input) ? 'a mapping' : quote(String(input));
  const advice = takesText && typeof input === 'object' ? '; text with ": " or a leading bracket needs quotes' : '';
  return `must be ${shown.map((type) => typeWords[type] ?? type).join(' or ')}, not ${found}${advice}`;
}
