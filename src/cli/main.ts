import { CommanderError } from 'commander';
import { Refusal } from '../errors.ts';
import { createProgram } from './program.ts';
import { exitCodes, fail } from './terminal.ts';

// A reader that has gone away, `head` for one, must not end a run.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

createProgram()
  .parseAsync()
  .catch((error: unknown) => {
    if (error instanceof CommanderError)
      process.exitCode = error.exitCode === 0 ? exitCodes.success : exitCodes.refused;
    else {
      fail(error);
      process.exitCode = error instanceof Refusal ? exitCodes.refused : exitCodes.unexpected;
    }
  });
