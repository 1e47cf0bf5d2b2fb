import type { CallExpression, Node, Program } from '@babel/types';
import { boundBy, childrenOf, type Declared, nameOf, pathOf, stringOf } from './syntax.ts';

/** What is known of a value: its keys, and which export of another file it is, if any. */
type Keys = Pick<Declared, 'named' | 'stars'> & { origin?: { from: string; name: string } };

const FUNCTION = /Function|Method$/;

const noKeys = (): Keys => ({ named: new Map(), stars: [] });

/** The export that a key of a required module stands for. */
const exportOf = ({ origin }: Keys, name: string | undefined): Keys | undefined =>
  origin?.name === '*' && name !== undefined ? { ...noKeys(), origin: { from: origin.from, name } } : undefined;

/**
 * The keys of `module.exports`, or of TypeScript's `export =`, once the file has run; and `default` if it is assigned as
 * a whole. It follows which object each variable holds, so what is put on `exports` after that does not count.
 */
export function commonJsExports(program: Program): Pick<Declared, 'named' | 'stars'> {
  const initial = noKeys();
  const variables = new Map([
    ['exports', initial],
    ['module.exports', initial],
  ]);
  let assigned: Node | undefined;

  const variable = (name: string): Keys => {
    const keys = variables.get(name) ?? noKeys();
    variables.set(name, keys);
    return keys;
  };
  const merge = (target: Keys, source: Keys) => {
    for (const [key, origin] of source.named) target.named.set(key, origin);
    target.stars.push(...source.stars);
    return target;
  };

  function call(node: CallExpression): Keys {
    const callee = pathOf(node.callee);
    const from = callee.join() === 'require' ? stringOf(node.arguments[0]) : undefined;
    if (from !== undefined) return { named: new Map(), stars: [from], origin: { from, name: '*' } };
    const [first = noKeys(), ...rest] = node.arguments.map(run);
    const key = stringOf(node.arguments[1]);
    if (callee.join('.') === 'Object.assign') return rest.reduce(merge, first);
    if (callee.join('.') === 'Object.freeze') return first;
    if (callee.join('.') === 'Object.defineProperty' && key !== undefined) first.named.set(key, { local: key });
    else if (callee.at(-1) === '__exportStar' && rest[0]) merge(rest[0], first);
    // Only a function that is called on the spot is known to run.
    else run(FUNCTION.test(node.callee.type) && 'body' in node.callee ? node.callee.body : node.callee);
    return noKeys();
  }

  function assign(target: Node, value: Node): Keys {
    const keys = run(value);
    const path = pathOf(target);
    const [name, key = ''] = [path.join('.'), path.at(-1)];
    if (name === 'module.exports') assigned = value;
    if (path.length === 1 || name === 'module.exports') variables.set(name, keys);
    else if (path.length > 1) variable(path.slice(0, -1).join('.')).named.set(key, keys.origin ?? { local: key });
    for (const property of target.type === 'ObjectPattern' ? target.properties : []) {
      if (property.type !== 'ObjectProperty' || property.value.type !== 'Identifier') continue;
      variables.set(property.value.name, exportOf(keys, nameOf(property.key, property.computed)) ?? noKeys());
    }
    return keys;
  }

  /** Notes what a node does, and gives the keys of its value. */
  function run(node: Node): Keys {
    switch (node.type) {
      case 'Identifier':
        return variable(node.name);
      case 'MemberExpression': {
        const path = pathOf(node).join('.');
        return exportOf(run(node.object), nameOf(node.property, node.computed)) ?? (path ? variable(path) : noKeys());
      }
      case 'TSAsExpression':
      case 'TSSatisfiesExpression':
        return run(node.expression);
      case 'CallExpression':
        return call(node);
      case 'AssignmentExpression':
        return assign(node.left, node.right);
      case 'VariableDeclarator':
        return node.init ? assign(node.id, node.init) : noKeys();
      case 'TSExportAssignment':
        assigned = node.expression;
        variables.set('module.exports', run(node.expression));
        return noKeys();
      case 'TSModuleDeclaration': {
        const keys = variable(nameOf(node.id) ?? '');
        for (const member of node.body?.type === 'TSModuleBlock' ? node.body.body : []) {
          const declaration =
            member.type === 'ExportNamedDeclaration' ? member.declaration : node.declare ? member : null;
          for (const local of boundBy(declaration)) keys.named.set(local, { local });
        }
        return keys;
      }
      case 'ObjectExpression': {
        const keys = noKeys();
        for (const property of node.properties) {
          const key = property.type === 'SpreadElement' ? undefined : nameOf(property.key, property.computed);
          if (property.type === 'SpreadElement') merge(keys, run(property.argument));
          else if (key !== undefined)
            keys.named.set(key, ('value' in property && run(property.value).origin) || { local: key });
        }
        return keys;
      }
      default:
        if (!FUNCTION.test(node.type)) for (const child of childrenOf(node)) run(child);
        return noKeys();
    }
  }

  run(program);
  const { named, stars } = variable('module.exports');
  named.delete('__esModule');
  if (assigned && !named.has('default')) named.set('default', { local: 'default' });
  return { named, stars };
}
