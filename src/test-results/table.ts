import { clippy } from './linters/clippy.ts';
import { eslint } from './linters/eslint.ts';
import { goVet } from './linters/go-vet.ts';
import { mypy } from './linters/mypy.ts';
import { ruff } from './linters/ruff.ts';
import { tsc } from './linters/tsc.ts';
import { cargo } from './runners/cargo.ts';
import { go } from './runners/go.ts';
import { gradle } from './runners/gradle.ts';
import { maven } from './runners/maven.ts';
import { node } from './runners/node.ts';
import { python } from './runners/python.ts';
import type { Linter, Runner } from './source.ts';

/** `node` and `python` preload the files of reporters/, which has one for each of their runners. */
export const RUNNERS: readonly Runner[] = [node, python, go, cargo, maven, gradle];

export const LINTERS: readonly Linter[] = [eslint, tsc, ruff, mypy, goVet, clippy];
