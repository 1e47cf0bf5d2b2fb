// Splits the commands and the library into parts that load on demand, as CommonJS: Node 20 takes several times as long
// over each ES module. esbuild splits only ES modules, so those are converted. They can have no top-level await.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build, transform } from 'esbuild';

/** The parts' folder in dist/. */
export const PARTS = 'parts';

/**
 * Libraries that are loaded at the first call of one of their functions or classes. Their users cannot await an
 * import(), and seldom need them: loading markdown-it would add 30 ms to reading any goal.
 */
const ON_FIRST_USE = {
  'markdown-it': { from: 'markdown-it', names: ['default'] },
  picomatch: { from: 'picomatch', names: ['default'] },
  secretlint: { from: './src/secrets/secretlint.ts', names: ['default'] },
  unbash: { from: 'unbash', names: ['parse', 'forEachChild'] },
};

/** Takes esbuild's options, and gives its metafile. */
export async function buildParts(options) {
  const outdir = join('dist', PARTS);
  const late = Object.entries(ON_FIRST_USE).map(([name, { from }]) => [name, from]);
  const { outputFiles, metafile } = await build({
    ...options,
    entryPoints: { ...options.entryPoints, ...Object.fromEntries(late) },
    lineLimit: 0,
    outdir,
    outExtension: { '.js': '.cjs' },
    splitting: true,
    format: 'esm',
    write: false,
    plugins: [ownZod, onFirstUse],
  });
  mkdirSync(outdir, { recursive: true });
  await Promise.all(
    outputFiles.map(async ({ path, text }) => writeFileSync(path, await commonJs(path, text, options))),
  );
  return metafile;
}

/** Writes dist/NAME.js, an ES module with the exports of that part. */
export function writeModule(name, { outputs }) {
  const names = outputs[`dist/${PARTS}/${name}.cjs`].exports.join(', ');
  writeFileSync(`dist/${name}.js`, `import part from './${PARTS}/${name}.cjs';\n\nexport const { ${names} } = part;\n`);
}

async function commonJs(path, text, { platform, target, minifyWhitespace, lineLimit }) {
  const usesMeta = /\bimport\.meta\b/.test(text);
  const meta =
    "{ dirname: __dirname, filename: __filename, get url() { return require('node:url').pathToFileURL(__filename).href; } }";
  const { code } = await transform(linked(path, text), {
    sourcefile: basename(path, '.cjs'),
    format: 'cjs',
    platform,
    target,
    minifyWhitespace,
    lineLimit,
    supported: { 'dynamic-import': false },
    define: { 'import.meta': '__meta' },
    banner: `'use strict';${usesMeta ? `\nconst __meta = ${meta};` : ''}`,
  });
  return code;
}

/**
 * The imports and exports between parts as plain values. esbuild would make each a getter, and setting up thousands of
 * those slows every command's start. No export changes once its part is loaded.
 */
function linked(path, text) {
  const imported = text.replace(/import\{([\w$, ]+)\}from("\.\/chunk-\w+\.cjs");/g, (_, names, file) => {
    return `const{${names.replaceAll(' as ', ':')}}=require(${file});`;
  });
  if (!basename(path).startsWith('chunk-')) return imported;
  return imported.replace(/export\{([\w$, ]+)\};\n$/, (_, names) => {
    return `module.exports={${names.replace(/([\w$]+) as ([\w$]+)/g, '$2:$1')}};`;
  });
}

/**
 * A part holds what any of its users need. The SDKs need all of zod, 665 KB, so our own `zod/mini` gets a copy of its
 * own, which shrinks to a tenth of that.
 */
const ownZod = {
  name: 'own-zod',
  setup(bundler) {
    const suffix = '?ours';
    bundler.onResolve(
      { filter: /^zod\/mini$|^\.\.?\/.*\.js$/ },
      async ({ path, importer, resolveDir, kind, pluginData }) => {
        const isOurs = path === 'zod/mini' ? !importer.includes('node_modules') : pluginData === suffix;
        if (!isOurs || importer === '') return undefined;
        return { ...(await bundler.resolve(path, { resolveDir, kind })), suffix };
      },
    );
    bundler.onLoad({ filter: /node_modules[/\\]zod[/\\]/ }, (file) =>
      file.suffix === suffix ? { contents: readFileSync(file.path), pluginData: suffix } : undefined,
    );
  },
};

const onFirstUse = {
  name: 'on-first-use',
  setup(bundler) {
    const namespace = 'on-first-use';
    const filter = new RegExp(`^(\\./)?(${Object.keys(ON_FIRST_USE).join('|')})(\\.ts)?$`);
    bundler.onResolve({ filter }, ({ path, kind, importer }) =>
      kind === 'import-statement' && !importer.includes('node_modules')
        ? { path: basename(path, '.ts'), namespace }
        : undefined,
    );
    bundler.onResolve({ filter: /./, namespace }, ({ path }) => ({ path, external: true }));
    bundler.onLoad({ filter: /./, namespace }, ({ path }) => ({
      contents: ON_FIRST_USE[path].names
        .map(
          (name) => `function late_${name}(...args) {
            const real = require('./${path}.cjs').${name};
            return new.target ? new real(...args) : real(...args);
          }
          export { late_${name} as ${name} };`,
        )
        .join('\n'),
    }));
  },
};
