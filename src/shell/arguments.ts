/** A program's name without its folder, its ending or the version that npx was given. */
export function programOf(word = ''): string {
  const name = word.slice(Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1);
  return name.toLowerCase().replace(/(?<=.)@.*$|\.(?:exe|cmd|ps1|c?js)$/, '');
}

export interface Arguments {
  /** Each option by itself: `-rf` gives `-r` and `-f`. */
  options: Map<string, string>;
  /** The same in order, with each time that one was given. */
  given: [name: string, value: string][];
  operands: string[];
}

/**
 * Reads arguments as getopt does. `valued` lists the options that take a value. With `inOrder`, the first operand ends
 * the options, as for a program that runs another.
 */
export function readArguments(args: readonly string[], valued = '', inOrder = false): Arguments {
  const takesValue = new Set(valued.split(' '));
  const given: Arguments['given'] = [];
  const ending = (operands: string[]) => ({ options: new Map(given), given, operands });
  const operands: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? '';
    if (arg === '--') return ending(operands.concat(args.slice(at + 1)));
    if (!/^-./.test(arg)) {
      if (inOrder) return ending(args.slice(at));
      operands.push(arg);
    } else if (arg.startsWith('--')) {
      const [name = '', ...value] = arg.split('=');
      given.push([name, value.length === 0 && takesValue.has(name) ? (args[++at] ?? '') : value.join('=')]);
    } else {
      for (let letter = 1; letter < arg.length; letter++) {
        const name = `-${arg[letter]}`;
        given.push([name, takesValue.has(name) ? arg.slice(letter + 1) || (args[++at] ?? '') : '']);
        if (takesValue.has(name)) break;
      }
    }
  }
  return ending(operands);
}

/** The value of the first of `names` that was given, which is empty for a switch. */
export function option({ options }: Arguments, ...names: string[]): string | undefined {
  return names.map((name) => options.get(name)).find((value) => value !== undefined);
}

/** Every value of an option that may be repeated. */
export function valuesOf({ given }: Arguments, ...names: string[]): string[] {
  return given.flatMap(([name, value]) => (names.includes(name) ? value : []));
}

export function has(args: Arguments, ...names: string[]): boolean {
  return option(args, ...names) !== undefined;
}

/** Git takes any unambiguous beginning of a long option. */
export function abbreviates({ options }: Arguments, ...names: string[]): boolean {
  return [...options.keys()].some((given) => given.length > 3 && names.some((name) => name.startsWith(given)));
}
