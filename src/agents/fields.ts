// For reading another program's JSON. A field that is absent or of another type reads as undefined or 0, so that
// the rest of its line still counts.
import * as z from 'zod/mini';

export const maybe = <T extends z.ZodMiniType>(schema: T) => z.catch(z.optional(schema), undefined);
export const text = maybe(z.string());
export const number = maybe(z.number());
export const count = z.catch(z.number().check(z.nonnegative()), 0);

/** The inputs that say most about a tool call, best first. */
const DETAILS = 'command file_path filePath notebook_path pattern globPattern url query path description'.split(' ');

/** A tool's input, read as its command, path or query. */
export const detail = maybe(
  z.pipe(
    z.record(z.string(), text),
    z.transform((input) => DETAILS.map((key) => input[key]).find(Boolean)),
  ),
);
