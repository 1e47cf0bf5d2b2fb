/** A program's name without its folder, its ending or the version that npx was given. */
export function programOf(word = ''): string {
  const name = word.slice(Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1);
  return name.toLowerCase().replace(/(?<=.)@.*$|\.(?:exe|cmd|ps1|c?js)$/, '');
}

export interface Arguments {
  /** Each option by itself: `-rf` gives `-r` and `-f`. */
  options: Map<string, string>;
  operands: string[];
}

/**
 * Reads arguments as getopt does. `valued` lists the options that take a value. With `inOrder`, the first operand ends
 * the options, as for a program that runs another.
 */
export function readArguments(args: readonly string[], valued = '', inOrder = false): Arguments {
  const takesValue = new Set(valued.split(' '));
  const options = new Map<string, string>();
  const operands: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? '';
    if (arg === '--') return { options, operands: operands.concat(args.slice(at + 1)) };
    if (!/^-./.test(arg)) {
      if (inOrder) return { options, operands: args.slice(at) };
      operands.push(arg);
    } else if (arg.startsWith('--')) {
      const [name = '', ...value] = arg.split('=');
      options.set(name, value.length === 0 && takesValue.has(name) ? (args[++at] ?? '') : value.join('='));
    } else {
      for (let letter = 1; letter < arg.length; letter++) {
        const name = `-${arg[letter]}`;
        options.set(name, takesValue.has(name) ? arg.slice(letter + 1) || (args[++at] ?? '') : '');
        if (takesValue.has(name)) break;
      }
    }
  }
  return { options, operands };
}

/** The value of the first of `names` that was given, which is empty for a switch. */
export function option({ options }: Arguments, ...names: string[]): string | undefined {
  return names.map((name) => options.get(name)).find((value) => value !== undefined);
}

export function has(args: Arguments, ...names: string[]): boolean {
  return option(args, ...names) !== undefined;
}

/** Git takes any unambiguous beginning of a long option. */
export function abbreviates({ options }: Arguments, ...names: string[]): boolean {
  return [...options.keys()].some((given) => given.length > 3 && names.some((name) => name.startsWith(given)));
}
