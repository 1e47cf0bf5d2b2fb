import type { Program, Statement } from '@babel/types';
import { commonJsExports } from './commonjs-exports.ts';
import { boundBy, type Declared, nameOf, type Origin } from './syntax.ts';

export function declaredExports(program: Program): Declared {
  const named = new Map<string, Origin>();
  const stars: string[] = [];
  const imported = new Map(program.body.flatMap(importsOf));
  const own = (local: string) => imported.get(local) ?? { local };
  let exportsValues = false;

  for (const node of program.body) {
    if (node.type === 'ExportAllDeclaration' || node.type === 'DeclareExportAllDeclaration')
      stars.push(node.source.value);
    else if (node.type === 'ExportDefaultDeclaration')
      named.set('default', own(nameOf(node.declaration, node.declaration.type !== 'Identifier') ?? 'default'));
    else if (node.type === 'TSImportEqualsDeclaration' && node.isExport)
      named.set(node.id.name, { local: node.id.name });
    else if (node.type === 'ExportNamedDeclaration') {
      for (const local of boundBy(node.declaration)) named.set(local, { local });
      for (const specifier of node.specifiers) {
        const whole = specifier.type === 'ExportNamespaceSpecifier' ? '*' : 'default';
        const name = (specifier.type === 'ExportSpecifier' && nameOf(specifier.local)) || whole;
        named.set(nameOf(specifier.exported) ?? '', node.source ? { from: node.source.value, name } : own(name));
      }
    } else continue;
    exportsValues ||= !('exportKind' in node && node.exportKind === 'type');
  }
  // In a module, `exports` is a name like any other. But types may be exported beside `export =`.
  if (exportsValues) return { named, stars, isCommonJs: false };
  const common = commonJsExports(program);
  return {
    named: new Map([...common.named, ...named]),
    stars: [...common.stars, ...stars],
    isCommonJs: common.named.size + common.stars.length > 0,
  };
}

function importsOf(node: Statement): [local: string, Origin][] {
  if (node.type !== 'ImportDeclaration') return [];
  return node.specifiers.map((specifier) => {
    const whole = specifier.type === 'ImportNamespaceSpecifier' ? '*' : 'default';
    const name = (specifier.type === 'ImportSpecifier' && nameOf(specifier.imported)) || whole;
    return [specifier.local.name, { from: node.source.value, name }];
  });
}
