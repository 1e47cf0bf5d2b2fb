// JUnit 3, 4 and 5.
import { type Item, type Language, type Skip, skip } from './language.ts';
import { field, type Node, namesIn, parts } from './syntax.ts';

const TEST = /^(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Theory)$/;
/** These change nothing that a test checks. */
const INERT = /^@([\w.]+\.)?(Test$|Nested$|DisplayName\b|SuppressWarnings\b)/;
const HOOK = /^(Before|After|(Class)?Rule$|RegisterExtension$|Override$)/;

export const java: Language = {
  files: /\.java$/,
  grammar: () => 'java',
  asserts: /(^|\.)(fail|verify\w*)$/,
  skips: /^(Assum\w+\.)?(assume[A-Z]\w*|abort)$/,
  outline: ({ root }) => parts(root).flatMap((node) => itemsOf(node, false)),
};

const nameOf = (annotation: Node) => namesIn(field(annotation, 'name')).at(-1) ?? '';

function skipsOf(annotation: Node): Skip[] {
  const name = nameOf(annotation);
  return /^(Disabled|Enabled|Ignore$)/.test(name) ? [skip(annotation, /^(Disabled|Ignore)$/.test(name))] : [];
}

function itemsOf(node: Node, isInSubclass: boolean): Item[] {
  if (node.type === 'import_declaration') {
    const from = node.text.replace(/[\s;]/g, '');
    return [{ kind: 'import', name: /\w*$/.exec(from)?.[0] ?? '', from }];
  }
  const modifiers = parts(node).find(({ type }) => type === 'modifiers');
  const annotations = parts(modifiers);
  const has = (keyword: string) => modifiers?.children.some(({ type }) => type === keyword);
  const head = annotations.filter(({ text }) => !INERT.test(text));
  const skips = annotations.flatMap(skipsOf);
  const name = field(node, 'name')?.text;
  const body = field(node, 'body');

  if (name && node.type === 'method_declaration') {
    const isByName = isInSubclass && name.startsWith('test') && parts(field(node, 'parameters')).length === 0;
    if ((isByName && has('public')) || annotations.some((annotation) => TEST.test(nameOf(annotation)))) {
      // JUnit 5 passes over these without a word.
      if (has('private') || has('static')) skips.push({ text: `${modifiers?.text} ${name}`, always: true });
      return [{ kind: 'test', name, nodes: [node], head, statements: parts(body), skips }];
    }
  }
  if (node.type === 'class_declaration') {
    const base = field(node, 'superclass');
    const isJUnit3 = base !== undefined && (/TestCase$/.test(base.text) || !node.text.includes('@Test'));
    const items = parts(body).flatMap((member) => itemsOf(member, isJUnit3));
    if (has('abstract') && !/Abstract|Base/.test(name ?? ''))
      skips.push({ text: `abstract class ${name}`, always: false });
    if (items.some(({ kind }) => kind === 'test' || kind === 'suite')) {
      // A class's annotations say how it runs, and not what each of its tests expects.
      const around = [...head, ...parts(node).filter((part) => /^(superclass|interfaces)$/.test(part.field ?? ''))];
      return [{ kind: 'suite', name, head: [], items: [{ kind: 'set-up', nodes: around }, ...items], skips }];
    }
  }
  const names = name
    ? [name]
    : parts(node).flatMap((part) => namesIn(part.field === 'declarator' ? field(part, 'name') : undefined));
  const actsUnasked =
    node.type === 'constructor_declaration' ||
    /^(setUp|tearDown)$/.test(name ?? '') ||
    annotations.some((annotation) => HOOK.test(nameOf(annotation)));
  return [
    names.length > 0 && !actsUnasked
      ? { kind: 'declaration', names, nodes: [node] }
      : { kind: 'set-up', nodes: [node] },
  ];
}
