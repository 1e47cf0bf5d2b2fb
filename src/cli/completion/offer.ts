import type { Command, Option } from 'commander';
import { type Offer, oneOf, sources } from './values.ts';

/** What the words before the cursor have settled. */
interface ParsedLine {
  command: Command;
  operands: string[];
  /** A flag that still lacks its value. */
  open?: Option;
  goal?: string;
  flagsEnded?: boolean;
}

const NOTHING: Offer = { candidates: [] };

/** What the last of `words` may become, read from the declared commands. Each candidate is that whole word. */
export async function offerFor(program: Command, words: readonly string[]): Promise<Offer> {
  const typed = words.at(-1) ?? '';
  const line = words.slice(0, -1).reduce(takeWord, { command: program, operands: [] });
  const isFlag = !line.open && !line.flagsEnded && typed.startsWith('-');
  const flagWithValue = isFlag ? /^[^=]+=/.exec(typed)?.[0] : undefined;
  if (flagWithValue) line.open = optionOf(line.command, flagWithValue.slice(0, -1));

  const { candidates, paths, isList } = isFlag && !line.open ? flagsOf(line.command) : await valuesAt(line);
  const before = (isList && /^.*,/s.exec(typed)?.[0]) || flagWithValue || '';
  return {
    paths,
    candidates: candidates
      .filter(({ value }) => !before.split(/[=,]/).includes(value))
      .map(({ value, description }) => ({ value: before + value, description }))
      .filter(({ value }) => value.startsWith(typed)),
  };
}

function takeWord(line: ParsedLine, word: string): ParsedLine {
  const { command, operands, open } = line;
  if (open) return { ...line, open: undefined, goal: open.long === '--goal' ? word : line.goal };
  if (!line.flagsEnded && word.startsWith('-')) {
    if (word === '--') return { ...line, flagsEnded: true };
    const [, flag = word, value] = /^([^=]+)=(.*)$/s.exec(word) ?? [];
    const option = optionOf(command, flag);
    if (!option?.required) return line;
    return value === undefined ? { ...line, open: option } : takeWord({ ...line, open: option }, value);
  }
  const inner = operands.length === 0 && command.commands.find((each) => each.name() === word);
  return inner ? { ...line, command: inner } : { ...line, operands: [...operands, word] };
}

function optionOf(command: Command, flag: string): Option | undefined {
  return command.options.find(({ long, short }) => long === flag || short === flag);
}

function flagsOf(command: Command): Offer {
  const options = command.createHelp().visibleOptions(command);
  return { candidates: options.map(({ long, short, description }) => ({ value: long ?? short ?? '', description })) };
}

async function valuesAt({ command, operands, open, goal }: ParsedLine): Promise<Offer> {
  const known = async (...keys: string[]) => {
    try {
      return (await keys.map((key) => sources[key]).find(Boolean)?.(goal)) ?? NOTHING;
    } catch {
      // With no run, or one that cannot be read, the command itself will say so. An error would garble the prompt.
      return NOTHING;
    }
  };
  if (open) return open.argChoices ? oneOf(open.argChoices) : known(open.flags, /<(.*)>/.exec(open.flags)?.[1] ?? '');

  const help = command.createHelp();
  if (command.commands.length > 0) {
    const inner = operands.every((word) => word === 'help') ? help.visibleCommands(command) : [];
    return { candidates: inner.map((each) => ({ value: each.name(), description: help.subcommandDescription(each) })) };
  }
  const last = command.registeredArguments.at(-1);
  const argument =
    command.registeredArguments[operands.length] ?? (last?.variadic && last.name() === 'task' ? last : undefined);
  if (!argument) return last?.variadic ? NOTHING : flagsOf(command);
  if (argument.argChoices) return oneOf(argument.argChoices);
  return known(`${command.name()} ${argument.name()}`, argument.name());
}

/** A quoted part may still be open: the line ends at the cursor. */
const WORD = /(?:'[^']*'?|"(?:\\.|[^"])*"?|\\.|[^\s'"])+/gs;
const PART = /'([^']*)'?|"((?:\\.|[^"])*)"?|\\(.)/gs;

/** The words after the program's name, without their quotes. The last is the one at the cursor, and may be empty. */
export function wordsOfLine(line: string): string[] {
  const found = [...line.matchAll(WORD)];
  const words = found.map(([word]) =>
    word.replace(PART, (_, single?: string, double?: string, escaped?: string) => {
      return single ?? escaped ?? double?.replace(/\\(["$`\\])/g, '$1') ?? '';
    }),
  );
  const last = found.at(-1);
  return [...words, ...(last && last.index + last[0].length === line.length ? [] : [''])].slice(1);
}
