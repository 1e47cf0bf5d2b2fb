import * as z from 'zod/mini';
import { listItems } from '../parsing/shapes.ts';
import { goalSchema, namedParts } from './schema.ts';

type Part = z.core.JSONSchema.BaseSchema;

/** What goal.schema.json holds. */
export function jsonSchema(): object {
  const definitions = Object.fromEntries(Object.entries(namedParts).map(([name, part]) => [name, describe(part)]));
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    description: 'A tillgreen goal.',
    ...describe(goalSchema),
    definitions,
  };
}

function describe(schema: z.core.$ZodType): Part {
  const { $schema: _, ...part } = z.toJSONSchema(schema, {
    io: 'input',
    target: 'draft-7',
    override({ zodSchema, jsonSchema: part }) {
      if (part.additionalProperties === false) part.patternProperties = { '^x-': {} };
      const item = listItems.get(zodSchema);
      if (!item) return;
      const name = Object.entries(namedParts).find(([, named]) => named === item)?.[0];
      const one = name ? { $ref: `#/definitions/${name}` } : describe(item);
      part.anyOf = [one, { type: 'array', items: one }];
    },
  });
  return part as Part;
}
