// The guard's rules for a shell command. This is an entry of its own, so that the parser loads only when it is needed.

import { has, option, programOf, readArguments } from '../shell/arguments.ts';
import { effectsOf, type SimpleCommand } from '../shell/effects.ts';
import { quoteForSh } from '../text/shell-words.ts';
import { changesFault, changesOf, commandOfFind, fileRisks } from './file-rules.ts';
import { gitCommand, gitFault } from './git-rules.ts';
import { gitRisks, type Risk } from './risks.ts';
import type { GuardScope } from './scope.ts';

/** Our commands, and flags by their command, that only a person may run. */
const PERSONS_COMMANDS = [
  'answer',
  'review',
  'accept',
  'amend',
  'reject',
  'update',
  'clear',
  'dashboard',
  'add',
  'reload',
  'tell',
  'retry',
  'skip',
];
const PERSONS_FLAGS = new Map(
  Object.entries({ resume: '--force', init: '--remove', start: '--protection', run: '--dashboard' }),
);

/** What is wrong with running `script` in `cwd`. What depends on the repository's state is added to `risks`. */
export function commandFault(script: string, cwd: string, scope: GuardScope, risks: Risk[] = []): string | undefined {
  const { commands, writes } = effectsOf(script, cwd);
  for (const command of commands) {
    const fault = simpleFault(command, scope, risks);
    if (fault) return fault;
  }
  return changesFault({ writes }, cwd, scope);
}

function simpleFault({ forms, words, cwd }: SimpleCommand, scope: GuardScope, risks: Risk[]): string | undefined {
  const [first = '', ...args] = words;
  const program = programOf(first);
  const git = program === 'git' ? gitCommand(args, cwd) : undefined;
  const spellings = git ? [...forms, ['git', ...git.words]] : forms;
  const [denied, allowed] = [longestPrefix(scope.deny, spellings), longestPrefix(scope.allow, spellings)];
  if (allowed.length > denied.length) return undefined;
  if (denied.length > 0) return `the project's guard.deny lists \`${denied.join(' ')}\``;

  if (git) {
    risks.push(...gitRisks(git.words, git.cwd));
    return gitFault(git.words, git.cwd, scope);
  }
  if (program === 'tillgreen') return ownCommandFault(args) ?? notesFault(args, scope);
  // The hook, run by its file or through the launcher that `init` writes.
  if ((program === 'hook' || program === 'node') && words.some((word) => /dist[\\/]hook\.cjs/.test(word)))
    return ownCommandFault(['hook']);
  if (program === 'find') {
    const inner = commandOfFind(args, cwd, scope);
    return inner && commandFault(inner.map(quoteForSh).join(' '), cwd, scope, risks);
  }
  const changes = changesOf(words, cwd);
  risks.push(...fileRisks(changes, cwd));
  return changesFault(changes, cwd, scope);
}

function notesFault(args: readonly string[], { tasks }: GuardScope): string | undefined {
  const read = readArguments(args, '--task --goal');
  const task = option(read, '--task');
  if (!tasks || read.operands[0] !== 'memory' || task === undefined) return undefined;
  return tasks.includes(task) && !has(read, '--goal') ? undefined : "another task's notes are private";
}

function ownCommandFault(args: readonly string[]): string | undefined {
  const read = readArguments(args, '--goal --host --reason');
  const [command = ''] = read.operands;
  if (has(read, '-h', '--help')) return undefined;
  if (command === 'hook' || command === 'hook-stop')
    return `\`tillgreen ${command}\` is for the host to call, when you stop`;
  const flag = PERSONS_FLAGS.get(command);
  if (!(flag ? has(read, flag) : PERSONS_COMMANDS.includes(command))) return undefined;
  return `\`tillgreen ${flag ? `${command} ${flag}` : command}\` is the user's decision, for them to type`;
}

/** The words of the longest of `prefixes` that begins one of a command's spellings. */
function longestPrefix(prefixes: readonly string[] = [], spellings: readonly string[][]): string[] {
  const begins = (prefix: string[]) => (words: string[]) =>
    prefix.every((word, at) => (at === 0 ? programOf(word) === programOf(words[0]) : word === words[at]));
  return prefixes
    .map((prefix) => (prefix.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^(["'])(.*)\1$/, '$2')))
    .filter((prefix) => spellings.some(begins(prefix)))
    .reduce((longest, prefix) => (prefix.length > longest.length ? prefix : longest), []);
}
