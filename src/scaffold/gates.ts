import type { Conventions } from './component-files.ts';

/** Runs a test command without the tests of stubs. Its name makes it a protected file. */
export const TEST_BUILT = 'scripts/test-built.mjs';

const SCRIPT_CALL = /\b(?:npm|pnpm|yarn|bun)\s+(?:run(?:-script)?\s+)?([\w:-]+)/g;
const RUNNER = /\b(?:vitest|jest|(?:react-scripts|craco|react-app-rewired) test)\b/;
const WRAPPED_RUNNER = /\b(?:make|just|turbo|nx|run-[sp]|npm-run-all)\b.*\b(?:test|check)\b/;
const PLAIN_COMMAND = /^[\w:./ -][\w=:./ -]*$/;

/**
 * A project's gates, changed so that they can pass while the tests of stubs are red. Otherwise the run would not start,
 * and no component could land before all the others.
 */
export function gatesWithStubs(
  gates: readonly string[],
  scripts: Readonly<Record<string, unknown>>,
  runner: Conventions['runner'],
): string[] {
  const called = (command: string) =>
    [...command.matchAll(SCRIPT_CALL)].flatMap(([, name = '']) => (typeof scripts[name] === 'string' ? name : []));
  const runsTests = (command: string, seen: readonly string[] = []): boolean =>
    RUNNER.test(command) ||
    WRAPPED_RUNNER.test(command) ||
    called(command).some((name) => !seen.includes(name) && runsTests(String(scripts[name]), [...seen, name]));
  /** Whether a flag that is added at its end reaches the runner. */
  const takesFlags = (gate: string) => {
    const command = String(scripts[called(gate)[0] ?? ''] ?? gate);
    return PLAIN_COMMAND.test(gate) && RUNNER.test(command) && !/[&|;<>]/.test(command);
  };

  const mend = (command: string, seen: readonly string[] = []): string[] => {
    if (command.includes(TEST_BUILT) || !runsTests(command)) return [command];
    if (takesFlags(command)) return [`node ${TEST_BUILT} ${command}`];
    // Of `tsc && vitest run`, the first half must go on counting.
    const [name] = called(command);
    const parts = command.split(/\s*&&\s*/);
    if (parts.length > 1 && !/\bcd\s|["'(|;]/.test(command)) return parts.flatMap((part) => mend(part, seen));
    if (name !== undefined && !seen.includes(name) && PLAIN_COMMAND.test(command)) {
      const steps = String(scripts[name]).split(/\s*&&\s*/);
      // Outside its script, a program of node_modules is not on the PATH.
      if (steps.every((step) => PLAIN_COMMAND.test(step) && !step.startsWith('cd ')))
        return steps.flatMap((step) => mend(called(step).length > 0 ? step : `npx --no -- ${step}`, [...seen, name]));
    }
    return [`node ${TEST_BUILT} npx --no -- ${runner === 'vitest' ? 'vitest run' : 'jest'}`];
  };
  return [...new Set(gates.flatMap((gate) => mend(gate)))];
}
