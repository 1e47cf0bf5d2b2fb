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

/** Takes a parsed message, and gives whether it had the expected shape. */
export type Handler = (message: unknown) => boolean;

/** Calls `use` with the fields of a message that has this shape. */
export function on<Shape extends z.core.$ZodShape>(
  shape: Shape,
  use: (fields: z.output<z.ZodMiniObject<Shape>>, message: unknown) => void,
): Handler {
  const schema = z.object(shape);
  return (message) => {
    const { data } = schema.safeParse(message);
    if (data) use(data, message);
    return data !== undefined;
  };
}

/** Passes a message to the handler for its `type`, and gives whether one took it. */
export function dispatch(handlers: Readonly<Record<string, Handler>>, message: unknown): boolean {
  return Object.entries(handlers).some(([type, handle]) => type === Object(message).type && handle(message));
}

/** Token counts, from a program whose `input` includes the cached ones. */
export function withoutCached(input: number, cachedTokens: number, outputTokens: number) {
  return { inputTokens: Math.max(0, input - cachedTokens), cachedTokens, outputTokens };
}
