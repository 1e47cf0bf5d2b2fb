import * as z from 'zod/mini';
import { matches } from '../files/globs.ts';
import { duration, globs, text } from '../parsing/fields.ts';
import { about, convert, mapping, optional } from '../parsing/shapes.ts';
import { conditionType } from './condition.ts';

export const commandPasses = conditionType({
  kind: 'command_passes',
  help: 'This command exits with 0.',
  schema: convert(
    z.union([
      text,
      mapping({
        run: about(text, 'The command.'),
        timeout: optional(duration, 'Overrides check_timeout.'),
        inputs: optional(globs, 'It is checked again when a landing touches these.'),
      }),
    ]),
    (value) =>
      typeof value === 'string' ? { run: value } : { run: value.run, timeoutMs: value.timeout, inputs: value.inputs },
  ),
  describe: ({ run }) => run,
  check: ({ run, timeoutMs }, surroundings) => surroundings.run(run, timeoutMs),
  // With no `inputs`, nothing is known of what it reads: it waits for the final check.
  isTouchedBy: ({ inputs = [] }, changed) => matches(changed, inputs),
  shellCommand: ({ run }) => run,
  runsCode: true,
});
