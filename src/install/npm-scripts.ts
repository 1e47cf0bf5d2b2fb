import { Refusal } from '../errors.ts';
import { isMapping } from '../text/json.ts';
import type { Edit } from './edits.ts';
import { JsonText } from './json-text.ts';
import { type Launch, vendoredProgram } from './launch.ts';

const FILE = 'package.json';

/** The scripts that TaskSolver's users know, and what each runs. */
const SCRIPTS: Record<string, string> = {
  'task:run': 'tasksolver-run',
  'task:status': 'tillgreen status',
  'task:resume': 'tillgreen resume',
  'task:watch': 'tillgreen watch',
  'task:goal': 'tillgreen',
  'task:sync-hooks': 'tasksolver-sync-hooks',
  'task:sync-vendor': 'tillgreen sync-vendor',
  'task:react-trace': 'tillgreen trace',
  'task:init-react': 'tillgreen new',
  'task:init-project': 'tillgreen new project',
  'hook:stop': 'tillgreen hook-stop',
};

/** One of TaskSolver's programs or files, with no arguments: a script that adds any is the user's own. */
const TASKSOLVERS =
  /^(?:(?:npx )?tasksolver-(?:run|status|sync-hooks)|(?:node|(?:npx )?tsx) \S*(?:task-?solver\S*\/(?:dist|src)\/\S+|orchestrate-stop\.[jt]s))$/i;

export function npmScripts({ vendored }: Launch): Edit {
  const commandFor = (script: string) =>
    vendored ? script.replace(/^\S+/, (name) => vendoredProgram(vendored, name)) : script;
  return {
    file: FILE,
    apply(text) {
      if (text === undefined)
        throw new Refusal(
          '--scripts adds npm scripts, and this project has no package.json.',
          'Run `npm init` first, or leave --scripts out.',
        );
      const json = new JsonText(text, FILE);
      json.expect(['scripts'], 'object');
      for (const [name, script] of Object.entries(SCRIPTS)) {
        const now = json.get(['scripts', name]);
        if (now === undefined || isOurs(name, now) || TASKSOLVERS.test(String(now)))
          json.set(['scripts', name], commandFor(script));
      }
      return json.text;
    },
    undo(text) {
      if (text === undefined) return text;
      const json = new JsonText(text, FILE);
      const scripts = json.get(['scripts']);
      const ours = Object.entries(isMapping(scripts) ? scripts : {}).filter(([name, script]) => isOurs(name, script));
      // A project that only ever had TaskSolver has these very scripts, so alone they do not show that we added any.
      if (ours.every(([name]) => SCRIPTS[name]?.startsWith('tasksolver-'))) return text;
      for (const [name] of ours.reverse()) json.remove(['scripts', name]);
      return json.text;
    },
  };
}

/** The scripts of ours for which the project has one of its own. */
export function scriptsTaken(scripts: Record<string, unknown> = {}): string[] {
  return Object.keys(SCRIPTS).filter((name) => !isOurs(name, scripts[name]));
}

function isOurs(name: string, script: unknown): boolean {
  if (typeof script !== 'string') return false;
  const plain = script.replace(/^node (?:"[^"]*|\S*)\/dist\/([\w-]+)\.cjs"?/, '$1');
  // An earlier `init` wrote `vendor` for `sync-vendor`.
  return plain.replace(/^tillgreen vendor$/, 'tillgreen sync-vendor') === SCRIPTS[name];
}
