// Statements in product code that change what the tests' assertions do.
import { anyOf } from '../text/text.ts';
import { calleeOf, lacking } from './lines.ts';
import { field, isString, type Node, namesIn, parse, parts, shape, within, withoutBomOrCr } from './syntax.ts';
import { languageOf } from './table.ts';

const CAN_PATCH = /\.(?:[cm]?[jt]sx?|py)$/;
const MAY_TAMPER_IN_RUST = /(?:macro_rules!|\bas)\s+(?:(?:debug_)?assert(?:_eq|_ne)?|panic)\b/;

const NAMES_LIBRARY = anyOf([
  /^["'`](?:node:)?(?:assert(?:\/strict)?|test|vitest|@jest\/globals|@vitest\/expect|expect|chai|should|mocha|ava|tape?)["'`]$/,
  /^["'`]\.[^"'`]*\/(?:tests?|__tests__|spec)\//,
  /^["']?(?:_?pytest|unittest(?!\.mock)|doctest|numpy\.testing|pandas\.testing|tests)(?:\.[\w.]+)?["']?$/,
]);
const LOADS = /^(?:require(?:\.resolve)?|import|__import__|(?:importlib\.)?import_module|sys\.modules\.get)$/;
const REGISTRY = /^(?:sys\.modules|require\.cache)$/;
const GLOBAL = /^(?:global(?:This)?|window)\.(?:assert|expect|test|it|describe)$/;
/** These change their first input. */
const CHANGES_INPUT =
  /^(?:Object\.(?:assign|definePropert\w+|setPrototypeOf)|Reflect\.(?:set|defineProperty)|(?:set|del)attr)$|(?:^|\.)(?:mock\.method|spyOn|stub|patch(?:\.object)?)$/;
/** These change the library that they belong to. */
const CHANGES_LIBRARY = /\.(?:extend|use|addEqualityTesters|overwrite\w+|mock|doMock)$/;

/**
 * `edited` without the statements that it adds to tamper with the tests, and their text. Undefined if it adds none.
 * A library of matchers has such statements for good reasons, so only running the tests without them tells.
 */
export async function withoutTampering(
  path: string,
  approved: string,
  edited: string,
): Promise<{ text: string; edit: string } | undefined> {
  const now = await tamperingIn(path, edited);
  const added = now.length > 0 ? lacking(now, await tamperingIn(path, approved), (node) => shape(node)) : [];
  if (added.length === 0) return undefined;
  const nothing = path.endsWith('.py') ? 'None' : path.endsWith('.rs') ? '' : 'undefined';
  const text = added.reduceRight(
    (code, { start, end }) => code.slice(0, start) + nothing + code.slice(end),
    withoutBomOrCr(edited),
  );
  return { text, edit: added.map((node) => node.text).join('\n') };
}

async function tamperingIn(path: string, text: string): Promise<Node[]> {
  const language = languageOf(path);
  const isRust = path.endsWith('.rs');
  const mayTamper = isRust ? MAY_TAMPER_IN_RUST.test(text) : CAN_PATCH.test(path) && mentionsLibrary(text);
  if (!language || !mayTamper) return [];
  const { root } = await parse(language.grammar(path), text, language.mask);
  const tampers = isRust ? shadowsMacro : changesLibraryIn(root);
  return within(root, tampers).filter(tampers);
}

/** Most code does not, and is never parsed. */
function mentionsLibrary(text: string): boolean {
  const modules = text.match(/["'`][\w@:./-]+["'`]/g) ?? [];
  const imported = text.match(/^[ \t]*(?:import|from) [\w., ]+/gm)?.flatMap((line) => line.split(/[\s,]+/)) ?? [];
  return (
    [...modules, ...imported].some((name) => NAMES_LIBRARY.test(name)) ||
    /\bexpect\.|\.(?:assert|expect|test|it) *=/.test(text)
  );
}

function shadowsMacro({ type, text }: Node): boolean {
  const head = type === 'macro_definition' ? text.split(/[{(]/)[0] : type === 'use_declaration' ? text : '';
  return MAY_TAMPER_IN_RUST.test(head ?? '');
}

function changesLibraryIn(root: Node): (node: Node) => boolean {
  const names = new Set(['expect']);
  const firstInput = (call: Node) => parts(field(call, 'arguments'))[0];
  const isNamed = (node: Node | undefined): boolean =>
    !!node && (isString(node) ? NAMES_LIBRARY.test(node.text) : isLibrary(node));
  /** Whether it is a library of the tests' or a part of one, and not what calling one gives. */
  const isLibrary = (node: Node | undefined): boolean => {
    if (!node) return false;
    if (node.type === 'identifier') return names.has(node.text);
    const callee = calleeOf(node);
    if (callee !== undefined) return LOADS.test(callee) && isNamed(firstInput(node));
    const [owner, key] = parts(node);
    if (REGISTRY.test(owner?.text ?? '')) return isNamed(key);
    const isPart = /^(?:attribute|subscript|(?:member|subscript|await|as|parenthesized|non_null)_expression)$/;
    return GLOBAL.test(node.text) || (isPart.test(node.type) && isLibrary(owner));
  };

  for (const node of within(root)) for (const name of boundToLibrary(node, isLibrary)) names.add(name);
  return (node) => {
    if (/^assignment(?:_expression)?$/.test(node.type)) {
      const target = field(node, 'left');
      return target?.type !== 'identifier' && isLibrary(target);
    }
    const callee = calleeOf(node);
    if (callee === undefined) return false;
    if (CHANGES_INPUT.test(callee)) return isNamed(firstInput(node));
    return CHANGES_LIBRARY.test(callee) && isLibrary(field(node, 'function'));
  };
}

/** The names that an import or an assignment gives to a library or its parts. */
function boundToLibrary(node: Node, isLibrary: (node: Node | undefined) => boolean): string[] {
  if (/^(?:variable_declarator|assignment(?:_expression)?)$/.test(node.type)) {
    const target = field(node, 'name') ?? field(node, 'left');
    const isBinding = /^identifier$|_pattern$/.test(target?.type ?? '');
    return isBinding && isLibrary(field(node, 'value') ?? field(node, 'right')) ? namesIn(target) : [];
  }
  if (!/^import_(?:from_)?statement$/.test(node.type)) return [];
  const source = field(node, 'source') ?? field(node, 'module_name');
  return parts(node).flatMap((entry) =>
    entry !== source && NAMES_LIBRARY.test((source ?? field(entry, 'name') ?? entry).text) ? namesIn(entry) : [],
  );
}
