// A command may run several programs. If one of them fails, that can keep the next from running, or hide its failure.

import { effectsOf } from '../shell/effects.ts';
import { UNKNOWN } from '../shell/words.ts';
import { unwrap } from '../shell/wrappers.ts';

const PREPARES = /^(?:echo|printf|cd|export|set|unset|source|\.|mkdir|rm|cp|touch|tee|cat|tail|head|true|:)(?:\s|$)/;
const RUNS_SCRIPT = /^(?:npm|pnpm|yarn|bun)\s+(?:-\S+\s+)*(?:run(?:-script)?\s+)?(?:-\S+\s+)*([\w:.-]+)/;
const RUNS_TESTS = /(?<![\w.:])(?:vitest|jest|mocha|pytest|unittest|test|mvnw?|gradlew?)(?![\w/.:-])/;
const LINTS = /\b(?:eslint|tsc|ruff|mypy|vet|clippy)\b/;
const ONLY_READS =
  /(?<![\w/.-])(?:lint|eslint|oxlint|stylelint|golangci-lint|biome|prettier|format|fmt|gofmt|ruff|flake8|black|vet|clippy|type-?check|--noEmit|mypy|pyright)(?![\w/.-])/;
const TARGET_NAMES = /(?<=\s)(?:lint|format|fmt|type-?check)\b/g;
const MOST_DEPTH = 10;

/**
 * Whether the failing tests, or else the findings, come from the last program of `command`. Only then are they all that
 * is wrong. `scripts` are those of package.json.
 */
export function failsLast(
  command: string,
  scripts: Readonly<Record<string, unknown>>,
  what: 'tests' | 'findings',
): boolean {
  const programs = programsOf(command, scripts);
  const reports = what === 'tests' ? RUNS_TESTS : LINTS;
  return programs.length <= 1 || programs.findIndex((program) => reports.test(program)) === programs.length - 1;
}

/** Whether all its programs are linters, formatters or type checkers, which run no test and build nothing. */
export function onlyLints(command: string): boolean {
  const programs = programsOf(command, {});
  return programs.length > 0 && programs.every(onlyReads);
}

/** Whether it is such a tool by its own name. A target named `lint`, as in `make lint unit`, may run anything. */
export const isLinter = (program: string): boolean => onlyReads(program.replace(TARGET_NAMES, ''));

const onlyReads = (program: string) => ONLY_READS.test(program) && !RUNS_TESTS.test(program);

/** The programs that a command runs, also through the scripts that it calls, less those that only prepare. */
export function programsOf(command: string, scripts: Readonly<Record<string, unknown>>, depth = 0): string[] {
  return effectsOf(command, UNKNOWN).commands.flatMap(({ forms, words }) => {
    const step = (forms[0] ?? words).join(' ');
    // The commands of `sh -c` are listed by themselves.
    if (PREPARES.test(step) || 'script' in (unwrap(words, undefined) ?? {})) return [];
    const name = forms.flatMap((form) => RUNS_SCRIPT.exec(form.join(' '))?.[1] ?? [])[0] ?? '';
    if (typeof scripts[name] !== 'string' || depth > MOST_DEPTH) return step;
    return [`pre${name}`, name, `post${name}`].flatMap((one) =>
      programsOf(String(scripts[one] ?? ''), scripts, depth + 1),
    );
  });
}
