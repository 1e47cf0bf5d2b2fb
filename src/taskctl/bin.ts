#!/usr/bin/env node
import { CommanderError } from 'commander';
import { fail } from '../cli/terminal.ts';
import { createProgram } from './program.ts';

// A closed pipe must not end a merge halfway.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

createProgram()
  .parseAsync()
  .catch((error: unknown) => {
    if (!(error instanceof CommanderError)) fail(error);
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 1;
  });
