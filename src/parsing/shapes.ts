// The pieces that the schemas of goal files and settings are built from.
import * as z from 'zod/mini';
import { maxFaults, nearest, quote } from './faults.ts';

/** Converts a valid value. `refuse` reports a fault at that value, and its siblings are still checked. */
export function convert<S extends z.ZodMiniType, T>(
  schema: S,
  to: (value: z.output<S>, refuse: (message: string) => never) => T,
) {
  return z.pipe(
    schema,
    z.transform((input: z.output<S>, context) =>
      to(input, (message) => {
        context.issues.push({ code: 'custom', message, input });
        return z.NEVER;
      }),
    ),
  );
}

export const about = <S extends z.ZodMiniType>(schema: S, description: string) => schema.check(z.describe(description));

/** A key with no value is the same as no key. */
export const optional = <S extends z.ZodMiniType>(schema: S, description: string) =>
  about(z.optional(convert(z.nullable(schema), (value) => value ?? undefined)), description);

/** What each `list` holds, which a JSON Schema cannot learn from its transform. */
export const listItems = new WeakMap<object, z.ZodMiniType>();

/** A list, or its only entry. It gives up after `maxFaults`: a z.array would keep an issue for every wrong entry. */
export function list<S extends z.ZodMiniType>(item: S) {
  const input = z.unknown().check(z.refine((value) => value !== undefined, 'is missing'));
  listItems.set(input, item);
  return z.pipe(
    input,
    z.transform((value: unknown, { issues }) => {
      const items: z.output<S>[] = [];
      for (const [index, entry] of [value].flat().entries()) {
        if (issues.length > maxFaults) break;
        const result = item.safeParse(entry, { reportInput: true });
        if (result.success) items.push(result.data);
        for (const issue of result.error?.issues ?? []) {
          issues.push({
            ...issue,
            path: Array.isArray(value) ? [index, ...issue.path] : issue.path,
          } as z.core.$ZodRawIssue);
        }
      }
      return items;
    }),
  );
}

/** Refuses other keys than those of `shape`. */
export function mapping<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  const known = Object.keys(shape);
  const explain = (name: string) =>
    `unknown key ${quote(name)}; the nearest known key is ${quote(nearest(name, known))}`;
  return z.strictObject(shape, {
    // One line a key, which is how checkShape tells them apart again.
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys
            .slice(0, maxFaults + 1)
            .map(explain)
            .join('\n')
        : undefined,
  });
}
