// Programs whose job is to run another command.
import { has, option, programOf, readArguments } from './arguments.ts';

/** What a wrapper runs: a command, or a script for a shell. `folder` is where, if it is somewhere else. */
type Wrapped = ({ words: string[] } | { script: string }) & { folder?: string | undefined };

/** The wrappers whose operands are the command, each with its options that take a value. */
const PLAIN = new Map([
  ['sudo', '-u -g -h -p -C -D -R -T -U --user --group --chdir'],
  ['doas', '-u -C'],
  ['env', '-u -C -S --unset --chdir --split-string'],
  ['nice', '-n --adjustment'],
  ['ionice', '-c -n'],
  ['stdbuf', '-i -o -e'],
  ['time', '-f -o'],
  ['exec', '-a'],
  ['timeout', '-s -k --signal --kill-after'],
  ['npx', '-p -c --package --call'],
  ['node', '-r -e -p --require --import --eval --print'],
  ...'command builtin nohup setsid busybox bunx pnpx corepack cross-env shx'
    .split(' ')
    .map((name) => [name, ''] as const),
]);

const SHELL = /^(?:ba|da|z|k|a|fi)?sh$/;
const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun)$/;

/** `input` is what the command reads from stdin, where that is known. */
export function unwrap([first, ...args]: readonly string[], input: string | undefined): Wrapped | undefined {
  const program = programOf(first);
  if (program === 'eval') return { script: args.join(' ') };
  if (SHELL.test(program)) {
    const read = readArguments(args, '-o -O --rcfile', true);
    const script = has(read, '-c')
      ? read.operands[0]
      : read.operands.length === 0 || has(read, '-s')
        ? input
        : undefined;
    return script === undefined ? undefined : { script };
  }
  if (/^(?:cmd|powershell|pwsh)$/.test(program)) {
    const at = args.findIndex((arg) => /^(?:\/+c|-c|-command)$/i.test(arg));
    return at < 0 ? undefined : { script: args.slice(at + 1).join(' ') };
  }
  if (program === 'xargs') return xargs(args, input);
  if (PACKAGE_MANAGER.test(program)) return packageManager(program, args);

  const valued = PLAIN.get(program);
  if (valued === undefined) return undefined;
  const read = readArguments(args, valued, true);
  if (program === 'command' && has(read, '-v', '-V')) return undefined;
  const folder = option(read, '--chdir', program === 'env' ? '-C' : '-D');
  const script =
    program === 'env' ? option(read, '-S', '--split-string') : program === 'npx' && option(read, '-c', '--call');
  if (script) return { script: [script, ...read.operands].join(' '), folder };
  const operands = read.operands.slice(program === 'timeout' ? 1 : 0);
  const start = operands.findIndex((word) => !/^\w+=/.test(word));
  return start < 0 ? undefined : { words: operands.slice(start), folder };
}

function xargs(args: string[], input = ''): Wrapped {
  const read = readArguments(args, '-I -n -P -L -d -E -s -a --max-args --max-procs --delimiter', true);
  const items = input.split(/\s+/).filter(Boolean);
  const mark = option(read, '-I');
  if (!mark) return { words: read.operands.concat(items) };
  const fill = (word: string) => (word.includes(mark) ? items.map((item) => word.split(mark).join(item)) : [word]);
  return { words: items.length > 0 ? read.operands.flatMap(fill) : read.operands };
}

function packageManager(program: string, args: string[]): Wrapped | undefined {
  const valued = '-C -F -p --dir --cwd --prefix --filter --package --workspace';
  const { operands } = readArguments(args, valued, true);
  const hasVerb = /^(?:exec|x|dlx|run|run-script)$/.test(operands[0] ?? '');
  if (!hasVerb && program === 'npm') return undefined;
  const [name, ...rest] = hasVerb ? readArguments(operands.slice(1), valued, true).operands : operands;
  // `pnpm rm` and `yarn install` are not the programs of those names.
  if (name === undefined || !(hasVerb || /^(?:tillgreen|rimraf)$|:/.test(name))) return undefined;
  // The scripts that `init --scripts` adds.
  const ours = name === 'hook:stop' ? 'hook-stop' : /^task:(.+)$/.exec(name)?.[1];
  const command = ours === undefined ? [name] : ours === 'goal' ? ['tillgreen'] : ['tillgreen', ours];
  return { words: [...command, ...rest.slice(rest[0] === '--' ? 1 : 0)] };
}
