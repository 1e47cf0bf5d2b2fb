import type { Node } from '@babel/types';
import { SCRIPT } from '../../files/globs.ts';
import { createResolver } from './resolver.ts';
import { childrenOf, parseFile, pathOf, stringOf } from './syntax.ts';

const MOST_FILES = 2000;
/** With these, code can read or run any file. */
const READS_FILES =
  /^(?:node:)?(?:fs|child_process|worker_threads|module|vm)(?:\/|$)|^(?:fs-extra|execa|(?:fast-|tiny)?glob(?:by)?)$/;
const LOADS = /^(?:require(?:\.resolve)?|(?:vi|jest)\.(?:(?:do)?[mM]ock|(?:import|require)(?:Actual|Mock)))$/;
const LOADS_MANY = /^(?:import\.meta\.glob\w*|require\.context)$/;
/** Files of these kinds import no script. */
const INERT = /\.(?:json|css|s[ac]ss|less|svg|png|jpe?g|gif|webp|avif|ico|woff2?|txt)$/;

/**
 * The real paths of the project's files that `entries` load, directly or not, themselves included. In `settings`, any
 * string may name one more. Undefined where that cannot be told: a computed import, an unknown alias, a use of `fs`.
 */
export function filesLoadedBy(entries: readonly string[], settings: readonly string[]): Set<string> | undefined {
  const resolve = createResolver();
  const files = new Set([...entries, ...settings]);
  for (const file of files) {
    if (files.size > MOST_FILES) return undefined;
    if (!SCRIPT.test(file)) {
      if (INERT.test(file)) continue;
      return undefined;
    }
    const program = parseFile(file);
    if (typeof program === 'string') return undefined;
    const nodes: Node[] = [program];
    for (const node of nodes) {
      for (const child of childrenOf(node)) nodes.push(child);
      const specifier = specifierOf(node);
      if (specifier === null || (specifier && READS_FILES.test(specifier))) return undefined;
      const target = specifier === undefined ? undefined : resolve(specifier, file);
      if (specifier !== undefined && !target) return undefined;
      if (target && !target.isPackage) files.add(target.file);
      // With no factory, a file in some __mocks__ folder stands in for the module.
      const isMock = node.type === 'CallExpression' && /[mM]ock$/.test(pathOf(node.callee).join());
      if (isMock && specifier && node.arguments.length < 2) return undefined;

      const text = settings.includes(file) && stringOf(node);
      const named = text && resolve(`./${text.replace('<rootDir>', '')}`, file);
      if (named && !named.isPackage && SCRIPT.test(named.file)) files.add(named.file);
    }
  }
  return files;
}

/** What a node loads: null if that is only known when it runs. */
function specifierOf(node: Node): string | null | undefined {
  if (node.type === 'TSExternalModuleReference') return node.expression.value;
  if (node.type === 'NewExpression' && /Worker$/.test(pathOf(node.callee).join())) return null;
  if (node.type !== 'CallExpression')
    return 'source' in node && node.source ? (stringOf(node.source) ?? null) : undefined;
  const callee = pathOf(node.callee).join('.');
  if (LOADS_MANY.test(callee)) return null;
  return node.callee.type === 'Import' || LOADS.test(callee) ? (stringOf(node.arguments[0]) ?? null) : undefined;
}
