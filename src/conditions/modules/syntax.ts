import { readFileSync, statSync } from 'node:fs';
import { type ParserPlugin, parse } from '@babel/parser';
import type { Node, Program } from '@babel/types';
import { SCRIPT } from '../../files/globs.ts';
import { decodeLoosely } from '../../parsing/read-text.ts';

const MOST_BYTES = 8 << 20;

/** A file's syntax tree, or why it has none. */
export function parseFile(file: string): Program | string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) return 'is not a file';
  if (!SCRIPT.test(file)) return 'is neither JavaScript nor TypeScript';
  if (stats.size > MOST_BYTES) return 'is larger than 8 MB';
  const source = decodeLoosely(readFileSync(file));
  let fault: string | undefined;
  for (const plugins of dialectsOf(file)) {
    try {
      return parse(source, {
        sourceType: 'unambiguous',
        allowReturnOutsideFunction: true,
        attachComment: false,
        plugins,
      }).program;
    } catch (error) {
      fault ??= `has a syntax error: ${(error as Error).message.replace(/\.? \((\d+):\d+\)$/, ', in line $1')}`;
    }
  }
  return fault ?? '';
}

/** The likeliest first. In a .ts file `<T>x` is a cast, so JSX is off. */
function dialectsOf(file: string): ParserPlugin[][] {
  const typescript: ParserPlugin = ['typescript', { dts: /\.d\.[cm]?ts$/.test(file) }];
  const languages: ParserPlugin[][] = /\.[cm]?ts$/.test(file)
    ? [[typescript]]
    : file.endsWith('.tsx')
      ? [[typescript, 'jsx']]
      : [['jsx'], ['jsx', 'flow']];
  const proposals: ParserPlugin[] = ['decoratorAutoAccessors', 'deprecatedImportAssert', 'exportDefaultFrom'];
  return languages.flatMap((language): ParserPlugin[][] => [
    [...language, ...proposals, 'decorators'],
    [...language, ...proposals, 'decorators-legacy'],
  ]);
}

/** The nodes directly under `node`, in order. */
export function childrenOf(node: Node): Node[] {
  return Object.values(node)
    .flat()
    .filter((value): value is Node => typeof value?.type === 'string');
}

/** The text of a string that has no substitutions. */
export function stringOf(node: Node | null | undefined): string | undefined {
  if (node?.type === 'StringLiteral') return node.value;
  return node?.type === 'TemplateLiteral' && node.expressions.length === 0 ? node.quasis[0]?.value.cooked : undefined;
}

/** The name that a key or a specifier spells. */
export function nameOf(node: Node, computed = false): string | undefined {
  return node.type === 'Identifier' && !computed ? node.name : stringOf(node);
}

/** `['a', 'b']` for `a.b` and for `a['b']`. Empty for any other expression. */
export function pathOf(node: Node | undefined): string[] {
  if (node?.type === 'Identifier') return [node.name];
  if (node?.type === 'MetaProperty') return [node.meta.name, node.property.name];
  if (node?.type !== 'MemberExpression') return [];
  const [object, key] = [pathOf(node.object), nameOf(node.property, node.computed)];
  return object.length > 0 && key !== undefined ? [...object, key] : [];
}

/** The keys under which declarations and patterns hold what they bind. A node's first that is there counts. */
const BINDING_KEYS = ['id', 'declarations', 'properties', 'elements', 'value', 'left', 'argument'];

/** The names that a declaration or a pattern binds. */
export function boundBy(node: Node | null | undefined): string[] {
  if (node?.type === 'Identifier') return [node.name];
  const parts = new Map(Object.entries(node ?? {}));
  const key = BINDING_KEYS.find((name) => typeof parts.get(name) === 'object');
  return key ? [parts.get(key)].flat().flatMap(boundBy) : [];
}

/** Where an export comes from: a name of this file, or `name` of another, which is `*` for all of it as one object. */
export type Origin = { local: string } | { from: string; name: string };

/** What one file says that it exports, with nothing followed. */
export interface Declared {
  named: Map<string, Origin>;
  /** The specifiers of `export *`, and of what stands for it in CommonJS. */
  stars: string[];
  isCommonJs: boolean;
}
