import { Refusal } from '../errors.ts';

export type Env = Readonly<Record<string, string>>;

/** The user's environment, less what would point git at their checkout when we were started from a git hook or alias. */
export function cleanEnv(env: Variables): Env {
  const local = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|OBJECT_DIRECTORY|\w+_PATHSPECS)$/;
  // Windows spells it Path. Only process.env itself ignores case, and a copy could end up with both spellings.
  const spelt = (name: string) => (process.platform === 'win32' && name.toUpperCase() === 'PATH' ? 'PATH' : name);
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value === undefined || local.test(name) ? [] : [[spelt(name), value]],
    ),
  );
}

/** An environment as it comes, in which a variable may be unset. */
export type Variables = Readonly<Record<string, string | undefined>>;

/** `text` with each `$NAME` or `${NAME}` replaced by that variable, and `$$` by `$`. `what` names it in a refusal. */
export function expandVariables(text: string, env: Variables, what: string): string {
  return text.replace(/\$(?:\$|\{(\w+)\}|([A-Za-z_]\w*))/g, (_, braced?: string, bare?: string) => {
    const name = braced ?? bare;
    const value = name === undefined ? '$' : env[name];
    if (value === undefined)
      throw new Refusal(
        `${what} needs the variable ${name}, which is not set.`,
        'Set it, or write $$ for a dollar sign.',
      );
    return value;
  });
}
