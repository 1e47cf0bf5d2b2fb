// A project's convention, from the words of its history, its commitlint settings and its hook's refusals.

import type { Convention } from '../../engine/wording.ts';
import { partsOf, USUAL_TYPES } from './subject.ts';

/** Fewer commits show no habit of case or length. */
const ENOUGH = 5;
const MOST_SCOPES = 50;
/** Git and release tools write these, in any project. */
const GENERATED = /^(?:Merge |Revert "|fixup! |squash! |v?\d+\.\d+|Release |Bump |(?:Initial|first) commit$|init$)/i;
const TICKET = /^(?:[A-Z][A-Z\d]+-|#)\d+$/;

/** `messages` are the latest, and `person` is who commits. */
export function conventionOfHistory(messages: readonly string[], person: string | undefined): Convention {
  const written = messages.filter((message) => !GENERATED.test(message.split('\n', 1)[0] ?? ''));
  // Our own would only confirm our last guess.
  const byHand = written.filter((message) => !/^Tillgreen-Goal: /m.test(message));
  const sample = byHand.length >= 2 ? byHand : written;
  const subjects = sample.map((message) => (message.split('\n', 1)[0] ?? '').replace(/ \(#\d+\)$/, ''));
  const all = subjects.map((subject) => partsOf(subject)).filter(({ scope }) => !TICKET.test(scope ?? ''));
  const mostly = <T>(items: readonly T[], holds: (item: T) => unknown, share = 0.8) =>
    items.length >= 2 && items.filter(holds).length >= share * items.length;

  // Some areas have the names of types, such as docs.
  const isArea = (one: (typeof all)[number]) => one.form === 'area' || (one.form === 'conventional' && !one.scope);
  const form = mostly(all, (one) => one.form === 'conventional', 0.5)
    ? 'conventional'
    : mostly(all, isArea, 0.6)
      ? 'area'
      : mostly(all, (one) => one.form === 'bracket', 0.6)
        ? 'bracket'
        : undefined;
  const parts = form ? all.filter((one) => one.form) : all;
  const texts = parts.length >= (form ? 2 : ENOUGH) ? parts.map(({ text }) => text) : [];
  const scopes = byUse(parts.flatMap(({ type, scope }) => scope ?? (form === 'area' && type ? type : [])));
  const fits = (longest: number) =>
    subjects.length >= 2 * ENOUGH && mostly(subjects, (one) => one.length <= longest, 0.95);
  return {
    ...(form && { form, scopes }),
    ...(form === 'conventional' && { fullStop: false }),
    ...(form === 'conventional' &&
      parts.length >= ENOUGH &&
      mostly(parts, ({ scope }) => scope, 0.9) && { scope: 'always' }),
    ...(mostly(texts, (text) => /^\p{Ll}/u.test(text), 0.6) && { case: 'lower' }),
    ...(mostly(texts, (text) => /^\p{Lu}/u.test(text)) && { case: 'capital' }),
    ...(mostly(texts, (text) => text.endsWith('.')) && { fullStop: true }),
    ...(fits(72) && { longest: 72 }),
    ...(person && mostly(sample, (message) => /^Signed-off-by: /m.test(message)) && { signOff: person }),
  };
}

function byUse(names: readonly string[]): string[] {
  const uses = new Map<string, number>();
  for (const name of names) uses.set(name, (uses.get(name) ?? 0) + 1);
  return [...uses.keys()].sort((a, b) => (uses.get(b) ?? 0) - (uses.get(a) ?? 0)).slice(0, MOST_SCOPES);
}

/** `settings` is JSON, or code that is read and never run. What it computes is left to the hook to say. */
export function withCommitlint(known: Convention, settings: string, person: string | undefined): Convention {
  const text = settings.replace(/\/\*[\s\S]*?\*\/|(?<=^|\s)\/\/.*/g, '');
  const rule = (name: string) => {
    const pattern = `${name}['"]?\\s*:\\s*\\[\\s*(?:2|[\\w.]*Error)\\s*,\\s*['"](always|never)['"]\\s*(?:,\\s*(\\[[^\\]]*|[^\\]]*))?`;
    const [, when, value = ''] = new RegExp(pattern).exec(text) ?? [];
    const words = [...value.matchAll(/(['"`])(.*?)\1/g)].map(([, , word = '']) => word);
    return { when, always: when === 'always' ? words : [], number: Number.parseInt(value, 10) };
  };
  const isPreset = /config-(?:conventional|angular)/.test(text);
  const isAngular = /config-angular/.test(text);
  const [types, scopes] = [rule('type-enum').always, rule('scope-enum').always];
  const { when: emptyScope } = rule('scope-empty');
  const { always: cases, when: caseRule } = rule('subject-case');
  const isOff = /subject-case['"]?\s*:\s*\[\s*(?:0|[\w.]*Disabled)/.test(text);
  const longest = rule('header-max-length').number || (isAngular ? 72 : 0);
  const isTyped = isPreset || types.length > 0 || rule('type-empty').when === 'never';
  return {
    ...known,
    ...(isTyped && {
      form: 'conventional',
      fullStop: false,
      scopes: known.form === 'conventional' ? known.scopes : [],
    }),
    ...(isAngular && { types: USUAL_TYPES.filter((type) => type !== 'chore') }),
    ...(types.length > 0 && { types }),
    ...(scopes.length > 0 && { scopes, onlyScopes: true }),
    ...(emptyScope && { scope: emptyScope === 'never' ? 'always' : 'never' }),
    ...(((isPreset && !isOff) || caseRule === 'never') && { case: 'no capital' }),
    ...(cases.length > 0 && { case: cases.some((one) => /^sentence/.test(one)) ? 'capital' : 'all lower' }),
    ...(longest > 0 && { longest }),
    ...(person && /signed-off-by/i.test(text) && { signOff: person }),
  };
}

/** What a commit-msg hook's `refusal` says that it wants. */
export function wantedBy(refusal: string, person: string | undefined): Convention {
  const listOf = (name: string) =>
    new RegExp(
      `${name}s?(?: must be one of| allowed| are)?:? *\\[?([\\w/-]+(?:(?:, |\\|)[\\w/-]+)+|(?<=\\[)[\\w/-]+(?=\\]))`,
      'i',
    )
      .exec(refusal)?.[1]
      ?.split(/, |\|/);
  const [types, scopes] = [listOf('type'), listOf('scope')];
  const longest = Number(/(?:header|subject|title|first line)\D{0,40}(\d{2,3}) char/i.exec(refusal)?.[1]);
  return {
    ...((types || /conventional|type.empty|\bfeat\b/i.test(refusal)) && { form: 'conventional', fullStop: false }),
    ...(types && { types }),
    ...(scopes && { scopes, onlyScopes: true }),
    ...(/scope may not be empty/.test(refusal) && { scope: 'always' }),
    ...(/scope must be empty/.test(refusal) && { scope: 'never' }),
    ...(/subject must not be .*sentence-case/.test(refusal) && { case: 'no capital' }),
    ...(/subject must be lower-?case/.test(refusal) && { case: 'all lower' }),
    ...(/subject must be sentence-?case/.test(refusal) && { case: 'capital' }),
    ...(longest >= 20 && { longest }),
    ...(person && /sign(?:ed)?[- ]?off/i.test(refusal) && { signOff: person }),
  };
}
