import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { findProgram } from '../../process/environment.ts';
import { namesFor } from '../narrowing.ts';
import type { Launch, Result, Runner } from '../source.ts';

const BINARY = /^ +(?:Running (?:unittests )?(\S.*?) \(.*?([^\\/]+)-[\da-f]{16}(?:\.exe)?\)|Doc-tests (\S+))$/;
const TEST = /^test (\S.*?)(?: - (?:should panic|compile fail|compile))? \.\.\. ?(.*)$/;
const DOCTEST = /^(.+) - (?:(.+) )?\(line \d+\)$/;

/** No variable filters cargo's tests, so this stands in for it. A `cargo` that a test starts is left alone. */
const STAND_IN = `#!/bin/sh
names=$TILLGREEN_CARGO_TESTS
if [ -n "$names" ] && { [ "$1" = test ] || { [ "$2" = test ] && [ "\${1#+}" != "$1" ]; }; }; then
  unset TILLGREEN_CARGO_TESTS
  case " $* " in *" -- "*) set -- "$@" $names ;; *) set -- "$@" -- $names ;; esac
fi
exec "$TILLGREEN_CARGO" "$@"
`;

const isCargo = ({ command, cwd }: Launch) => /\bcargo\b/.test(command) || existsSync(join(cwd, 'Cargo.toml'));

export const cargo: Runner = {
  // Cargo names each binary on stderr, and the binary names its tests on stdout.
  needsOnePipe: isCargo,
  narrow(launch, only) {
    const { env, folder } = launch;
    const areOwn = isCargo(launch) && only.every(({ place }) => /^[\w-]+$|\.rs$/.test(place));
    const [program, names] = areOwn ? [findProgram('cargo', env), namesFor(only, /^[\w:]+$/)] : [];
    if (!program || !names || process.platform === 'win32') return undefined;
    const bin = join(folder, 'bin');
    mkdirSync(bin);
    writeFileSync(join(bin, 'cargo'), STAND_IN, { mode: 0o755 });
    return { PATH: bin + delimiter + env.PATH, TILLGREEN_CARGO: program, TILLGREEN_CARGO_TESTS: names.join(' ') };
  },
  watch:
    ({ cwd }) =>
    (output) =>
      readCargo(output, (file) => existsSync(join(cwd, file))),
};

export function readCargo(output: string, exists: (file: string) => boolean): Result[] | undefined {
  if (!/^running \d+ tests?$/m.test(output)) return undefined;
  const binaries: { label: string[]; file?: string; lines: string[] }[] = [{ label: [], lines: [] }];
  for (const line of output.split('\n')) {
    const [header, path = '', target = '', documented] = BINARY.exec(line) ?? [];
    const source = path.replaceAll('\\', '/');
    // The path starts from its package, which in a workspace is not named. A unit test may be in any module.
    const file = source.startsWith('tests/') && exists(source) ? source : undefined;
    if (header) binaries.push({ label: documented ? [documented] : [target, source], file, lines: [] });
    else binaries.at(-1)?.lines.push(line);
  }
  const results = binaries.flatMap(({ label, file, lines }) => readBinary(label, file, lines));
  const named = results.filter(({ status }) => status === 'passed').length;
  if (named > 0 || !/^test result: \w+\. [1-9]\d* passed/m.test(output)) return results;
  // With -q it prints dots, and names only the failures.
  return results.length > 0 ? results.map((result) => ({ ...result, isPartial: true })) : undefined;
}

function readBinary(label: string[], file: string | undefined, lines: readonly string[]): Result[] {
  const text = lines.join('\n');
  const hasEnded = /^test result: /m.test(text);
  const failures = [...text.matchAll(/^failures:\n((?: {4}.+\n)+)\ntest result: /gm)];
  const failed = new Set(failures.flatMap(([, names = '']) => names.trim().split(/\n +/)));
  const sections = text.matchAll(/^---- (.+) stdout ----\n([\s\S]*?)(?=^---- .+ stdout ----$|^failures:$)/gm);
  const said = new Map([...sections].map(([, name, message]) => [name, message]));

  const statuses = new Map<string, Result['status']>();
  for (const line of lines) {
    const [, name, word = ''] = TEST.exec(line) ?? [];
    if (!name) continue;
    if (word.startsWith('ignored')) statuses.set(name, 'skipped');
    else if (word === 'FAILED') statuses.set(name, 'failed');
    // What a test prints may come between its name and its result.
    else if (word === 'ok' || hasEnded) statuses.set(name, 'passed');
  }
  for (const name of failed) statuses.set(name, 'failed');

  // They finish in any order, and doctests of one item differ only in their lines.
  const inOrder = [...statuses].sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }));
  const results = inOrder.map(([path, status]): Result => {
    const [, source, item = 'doctest'] = DOCTEST.exec(path) ?? [];
    const titles = source ? [source.replaceAll('\\', '/'), item] : [path];
    return {
      status,
      file: source ?? file,
      titles: [...label, ...titles],
      isIdWhole: true,
      name: titles.at(-1)?.split('::').at(-1),
      message: said.get(path)?.replace(/^note: run with `RUST_BACKTRACE.*$|^stack backtrace:[\s\S]*/m, ''),
    };
  });
  if (!hasEnded && /error: test failed, to rerun|process didn't exit successfully/m.test(text))
    results.push({ status: 'broken', titles: label, message: lines.slice(-12).join('\n') });
  return results;
}
