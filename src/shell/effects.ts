// Reads a shell script into the commands that it would run and the files that it would redirect to.

import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash';
import { programOf, readArguments } from './arguments.ts';
import { foundUnder, readFind } from './find.ts';
import { expand, pathOf, type Shell, textOf, UNKNOWN } from './words.ts';
import { unwrap } from './wrappers.ts';

export interface SimpleCommand {
  /** As it was written, and then as each wrapper passes it on: `sudo rm x`, `rm x`. */
  forms: string[][];
  /** The last of `forms`: the command that really runs. */
  words: string[];
  cwd: string;
}

export interface Effects {
  commands: SimpleCommand[];
  /** Absolute paths, where they are known. */
  writes: string[];
}

/** Bounds the work on a script that evaluates itself, or on loops within loops. */
const MOST_REPEATS = 500;
const MOST_LAYERS = 30;

const subshell = ({ cwd, variables }: Shell): Shell => ({ cwd, variables: new Map(variables) });

/** Walks a script as if every branch were taken and every `cd` succeeded. */
export function effectsOf(source: string, folder: string): Effects {
  const effects: Effects = { commands: [], writes: [] };
  let repeats = 0;
  let depth = 0;

  function read(script: string, shell: Shell): void {
    if (repeats++ > MOST_REPEATS || depth > MOST_LAYERS) return;
    depth += 1;
    // In PowerShell and cmd.exe a backslash before a name separates folders.
    visit(parse(process.platform === 'win32' ? script.replace(/\\(?=[\w.])/g, '/') : script), shell);
    depth -= 1;
  }

  function run(first: string[], shell: Shell, input: string | undefined): void {
    const forms = [first];
    let [words, cwd] = [first, shell.cwd];
    for (let inner = unwrap(words, input); inner && forms.length < MOST_LAYERS; inner = unwrap(words, input)) {
      if (inner.folder) cwd = pathOf(inner.folder, cwd) ?? UNKNOWN;
      if ('script' in inner) {
        read(inner.script, words[0] === 'eval' ? shell : { ...subshell(shell), cwd });
        break;
      }
      words = inner.words;
      forms.push(words);
    }
    effects.commands.push({ forms, words, cwd });
    if (/^(?:cd|pushd|popd|set-location)$/.test(programOf(words[0]))) changeFolder(words, shell);
  }

  /** Returns what the node prints, if that is known without running it. */
  function visit(node: SyntaxNode, shell: Shell, input?: string): string | undefined {
    switch (node.type) {
      case 'Command':
        return visitCommand(node, shell, input);
      case 'Pipeline': {
        const own = () => (node.commands.length > 1 ? subshell(shell) : shell);
        return node.commands.reduce((piped, command) => visit(command, own(), piped), input);
      }
      case 'Subshell':
      case 'CommandExpansion':
      case 'ProcessSubstitution':
        return visitChildren(node, subshell(shell));
      case 'For':
        for (const word of node.wordlist ?? []) visit(word, shell);
        for (const value of node.wordlist?.flatMap((word) => expand(word, shell)) ?? [UNKNOWN]) {
          shell.variables.set(node.name.value, value);
          visit(node.body, shell);
          if (repeats++ > MOST_REPEATS / 2) break;
        }
        return undefined;
      case 'Assignment':
        visitChildren(node, shell);
        shell.variables.set(
          node.name,
          node.value.type === 'Word' ? textOf(node.value.parts, node.value.value, shell) : UNKNOWN,
        );
        return undefined;
      case 'Redirect':
        if (
          node.target &&
          node.operator.includes('>') &&
          !(node.operator === '>&' && /^[\d-]+$/.test(node.target.text))
        )
          for (const word of expand(node.target, shell)) effects.writes.push(pathOf(word, shell.cwd) ?? UNKNOWN);
        return visitChildren(node, shell);
      default:
        return visitChildren(node, shell);
    }
  }

  function visitChildren(node: SyntaxNode, shell: Shell): undefined {
    forEachChild(node, (child) => visit(child, shell));
  }

  function visitCommand(node: Command, shell: Shell, piped: string | undefined): string | undefined {
    visitChildren(node, shell);
    if (!node.name) return undefined;
    const words = [node.name, ...node.args].flatMap((arg) => (arg.type === 'Word' ? expand(arg, shell) : [arg.text]));
    const input = node.redirects.map((redirect) => inputOf(redirect, shell)).findLast(Boolean) ?? piped;
    run(words, shell, input);
    const [program, ...args] = words;
    if (program === 'cat' && args.length === 0) return input;
    if (program === 'find') {
      const { starts, tests } = readFind(args);
      return starts.map((start) => `${start}/${foundUnder(start, tests)}`).join('\n');
    }
    if (program !== 'echo' && program !== 'printf') return undefined;
    const start = args.findIndex((arg) => !/^-[neE]+$|^%s(?:\\n)?$/.test(arg));
    return args.slice(start).join(' ').replaceAll('\\n', '\n');
  }

  read(source, { cwd: folder, variables: new Map() });
  return effects;
}

function inputOf(redirect: Redirection, shell: Shell): string | undefined {
  if (redirect.type === 'HereDoc') return textOf(redirect.body.parts, redirect.body.text, shell);
  return redirect.type === 'HereString' && redirect.target
    ? textOf(redirect.target.parts, redirect.target.value, shell)
    : undefined;
}

function changeFolder([program, ...args]: string[], shell: Shell): void {
  const [to = process.env.HOME ?? UNKNOWN] = readArguments(args).operands;
  const back = to === '-' || program === 'popd';
  const next = back ? shell.variables.get('OLDPWD') : pathOf(to, shell.cwd);
  shell.variables.set('OLDPWD', shell.cwd);
  shell.cwd = next ?? UNKNOWN;
}
