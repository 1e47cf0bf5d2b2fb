// One subject, in a project's convention.

import type { Convention, Wording } from '../../engine/wording.ts';

export const USUAL_TYPES = 'feat fix docs style refactor perf test build ci chore revert'.split(' ');
const LONGEST = 100;

export interface Parts {
  form?: Convention['form'];
  type?: string;
  scope?: string;
  isBreaking?: boolean;
  text: string;
}

export function partsOf(subject: string, types: readonly string[] = []): Parts {
  const [, type = '', scope, bang, text = ''] = /^([A-Za-z]+)(?:\(([^()]+)\))?(!)?: +(\S.*)$/.exec(subject) ?? [];
  const known = [...types, ...USUAL_TYPES].find((one) => one.toLowerCase() === type.toLowerCase());
  if (known || scope) return { form: 'conventional', type: known ?? type, scope, isBreaking: !!bang, text };
  const [, area, bracket, rest] = /^(?:([\w./-]+(?:, ?[\w./-]+)*):|\[([^\]]+)\]) +(\S.*)$/.exec(subject) ?? [];
  return rest ? { form: area ? 'area' : 'bracket', scope: area ?? bracket, text: rest } : { text: subject };
}

/** By what a subject says. The first that fits counts. */
const TYPES: [type: string, says: RegExp][] = [
  ['revert', /^revert\b/i],
  ['fix', /^(?:fix|repair|mend|correct|prevent|avoid|handle|guard|stop|don't|do not)\b|\b(?:bug|crash|regression)\b/i],
  ['docs', /^document\b/i],
  ['test', /^(?:test|cover)\b/i],
  ['refactor', /^(?:refactor|rename|extract|move|simplify|split|inline|clean|tidy|restructure|replace|remove)\b/i],
  ['perf', /^(?:speed up|optimi[sz]e)\b/i],
  ['chore', /^(?:bump|upgrade|release)\b/i],
];

function typeFor({ types = USUAL_TYPES }: Convention, wanted: readonly (string | undefined)[], text: string): string {
  const said = TYPES.find(([, says]) => says.test(text))?.[0];
  const choices = [...wanted, said, ...(said || wanted.some(Boolean) ? ['chore'] : []), 'feat', 'feature', 'chore'];
  const allowed = choices.flatMap((choice) => types.find((type) => type.toLowerCase() === choice?.toLowerCase()) ?? []);
  return allowed[0] ?? types[0] ?? 'chore';
}

function scopeFor({ form, scopes = [], onlyScopes, scope }: Convention, own?: string, suggested?: string) {
  if (scope === 'never') return undefined;
  const found = [own, suggested].find((one) => one && (!onlyScopes || scopes.includes(one)));
  return found ?? (scope === 'always' || form !== 'conventional' ? (scopes[0] ?? 'all') : undefined);
}

function inCase(text: string, wanted: Convention['case']): string {
  if (wanted === 'all lower') return text.toLowerCase();
  if (wanted === 'capital')
    return text.replace(/^\p{Ll}+(?=\s|$)/u, (word) => word.charAt(0).toUpperCase() + word.slice(1));
  const lower = wanted ? text.replace(/^\p{Lu}[\p{Ll}'-]*(?=[\s,]|$)/u, (word) => word.toLowerCase()) : text;
  // Linters let a name begin a subject if it is quoted.
  return wanted === 'no capital' ? lower.replace(/^\p{Lu}[\p{L}\p{N}_]*/u, '`$&`') : lower;
}

/** `said` in the convention. What it has of a type or scope already beats what is `suggested`. */
export function subjectIn(
  convention: Convention,
  said: string,
  suggested: Pick<Wording, 'type' | 'scope'> = {},
): string {
  const { form, fullStop, longest = LONGEST } = convention;
  const found = partsOf(said, convention.types);
  // "Export: stream the rows" is a title with a colon in it, unless the project writes so.
  const own = form && (found.form === form || found.form === 'conventional') ? found : { text: said };
  const scope = scopeFor(convention, own.scope, suggested.scope);
  const type = typeFor(convention, [own.type, suggested.type], own.text);
  const prefixes = {
    conventional: `${type}${scope ? `(${scope})` : ''}${own.isBreaking ? '!' : ''}: `,
    area: `${scope}: `,
    bracket: `[${scope}] `,
  };
  const text = inCase(fullStop === undefined ? own.text : own.text.replace(/\.+$/, ''), convention.case);
  return cut(`${form ? prefixes[form] : ''}${text}${fullStop ? '.' : ''}`, longest);
}

function cut(subject: string, longest: number): string {
  if (subject.length <= longest) return subject;
  const end = subject.lastIndexOf(' ', longest - 1);
  return `${subject.slice(0, end > longest / 2 ? end : longest - 1).replace(/[\ud800-\udbff,;:.]$/, '')}…`;
}

const FILE_TYPES: [type: string, all: RegExp][] = [
  ['docs', /(?:^|\/)docs?\/|\.(?:mdx?|rst|adoc)$/i],
  ['test', /(?:^|\/)(?:tests?|__tests__|spec)\/|[._](?:test|spec)\.\w+$|(?:^|\/)test_[^/]+$/],
  ['ci', /^\.(?:github\/workflows|circleci|gitlab-ci)\b/],
];
/** Such a folder or file says nothing of what is in it. */
const GENERAL = /^(?:src|lib|source|app|pkg|packages|crates|internal|index|main|mod|__init__)$/;

/** The type and scope that the changed `paths` suggest. */
export function suggestedBy(convention: Convention, paths: readonly string[]): Pick<Wording, 'type' | 'scope'> {
  const { form, scopes = [], onlyScopes } = convention;
  if (paths.length === 0) return {};
  const type = FILE_TYPES.find(([, all]) => paths.every((path) => all.test(path)))?.[0];
  const code = paths.filter((path) => !FILE_TYPES.some(([, all]) => all.test(path)));
  const stems = (code.length > 0 ? code : paths).map((path) => path.replace(/(?<=[^/])\.[^/]*$/, ''));
  const share = (scope: string) =>
    stems.filter((stem) => `/${stem}/`.toLowerCase().includes(`/${scope.toLowerCase()}/`)).length;
  const [known] = scopes
    .filter((one) => 2 * share(one) >= stems.length)
    .sort((a, b) => share(b) - share(a) || b.length - a.length);
  const needsOne = !onlyScopes && (form !== 'conventional' || convention.scope === 'always');
  const made = needsOne
    ? stems[0]
        ?.split('/')
        .find((name) => !GENERAL.test(name))
        ?.toLowerCase()
    : undefined;
  return { type, scope: known ?? (made?.replace(/[^\w-]/g, '') || undefined) };
}
