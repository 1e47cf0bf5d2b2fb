import { z } from 'zod';

const text = z.string().refine((given) => !given.includes('\0'));

/** Strict, so that a request which names an agent, a model or a file is refused and not half obeyed. */
export const steeringShapes = [
  z.strictObject({
    type: z.literal('add'),
    title: text,
    id: text.optional(),
    checks: z.array(text).optional(),
    dependsOn: z.array(text).optional(),
  }),
  z.strictObject({ type: z.literal('tell'), task: text, text }),
  z.strictObject({ type: z.literal('skip'), task: text }),
  z.strictObject({ type: z.literal('retry'), task: text.optional() }),
  z.strictObject({
    type: z.literal('start'),
    budget: text.optional(),
    until: text.optional(),
    maxRounds: text.optional(),
    resume: z.boolean().optional(),
    wait: z.boolean().optional(),
    allowRed: z.boolean().optional(),
  }),
  z.strictObject({ type: z.literal(['reload', 'update', 'end']) }),
] as const;
