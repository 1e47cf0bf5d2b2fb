// Bundles src/ with its libraries into dist/, so that an install has no dependencies and starts quickly.
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, relative, resolve, sep } from 'node:path';
import { build } from 'esbuild';
import { buildParts, PARTS, writeModule } from './build-parts.js';
import { stateHash } from './state-hash.js';

const LIBRARY = { index: 'src/index.ts', reasoning: 'src/reasoning/index.ts' };

process.chdir(join(import.meta.dirname, '..'));
rmSync('dist', { recursive: true, force: true });

const common = {
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  metafile: true,
  legalComments: 'none',
  // Node scans every byte that it loads. Names stay, and lines are short, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
};

const define = { STATE_HASH: JSON.stringify(stateHash(process.cwd())) };

/** The entry points of dist/parts/: the library's, and whatever a small program loads with import(). */
const parts = { ...LIBRARY };

const hook = await buildPrograms('hook', { hook: 'src/cli/hook.ts' });
const heavy = Object.entries(hook.metafile.outputs['dist/hook.cjs'].inputs).find(
  ([file, { bytesInOutput }]) =>
    bytesInOutput > 0 && /node_modules|^src\/(?:run|steps|goals|checks|git|agents)\//.test(file),
);
if (heavy) throw new Error(`The hook's bundle holds ${heavy[0]}. Load it with import(), where an event needs it.`);

await buildPrograms('main', {
  tillgreen: 'src/cli/bin.ts',
  'status-json': 'src/cli/status-json.ts',
  'tasksolver-run': 'src/cli/tasksolver.ts',
  'tasksolver-status': 'src/cli/tasksolver.ts',
  'tasksolver-sync-hooks': 'src/cli/tasksolver.ts',
});

// Its ES module declares a `require` of its own, which would hide the one that a CommonJS part needs.
const alias = { 'web-tree-sitter': createRequire(import.meta.url).resolve('web-tree-sitter') };

const metafile = await buildParts({ ...common, define, alias, entryPoints: parts });
for (const name of Object.keys(LIBRARY)) writeModule(name, metafile);

// Each worker has Temporal's SDK make this into code for its sandbox.
await build({
  ...common,
  entryPoints: { 'cluster-workflow': 'src/modes/cluster/workflow.ts' },
  format: 'esm',
  external: ['@temporalio/workflow'],
});

// These run in processes of their own.
const children = await build({
  ...common,
  entryPoints: { 'cursor-sdk': 'src/agents/cursor-sdk/main.ts', probe: 'src/conditions/probe/main.ts' },
  format: 'esm',
  // Bundled CommonJS libraries call require() for Node's own modules.
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module';\nconst require = __createRequire(import.meta.url);",
  },
});

// taskctl is one file, because people copy it into a worktree. There it has no extension, so the project around it
// decides whether Node reads it as CommonJS or as a module, and it must run as either.
const taskctl = await build({
  ...common,
  entryPoints: { taskctl: 'src/taskctl/bin.ts' },
  outExtension: { '.js': '.cjs' },
  format: 'iife',
  // A copy has no package around it, so nothing in it may ask where that is. `undefined` makes such a call throw.
  define: { ...define, 'import.meta.dirname': 'undefined' },
  banner: { js: "'use strict';\n((require) => {" },
  footer: { js: "})(typeof require === 'function' ? require : process.getBuiltinModule);" },
});

const web = await build({
  ...common,
  entryPoints: {
    app: 'web/main.tsx',
    highlight: 'web/diff/highlight-worker.ts',
    index: 'web/index.html',
    icon: 'web/icon.svg',
  },
  outdir: 'dist/web',
  platform: 'browser',
  target: 'es2022',
  format: 'esm',
  minify: true,
  loader: { '.html': 'copy', '.svg': 'copy' },
});

// Where a project's hooks.json looks for TaskSolver's stop hook.
mkdirSync('dist/hooks');
writeFileSync(
  'dist/hooks/orchestrate-stop.js',
  "process.argv.splice(2, Infinity, 'orchestrate-stop');\nawait import('../tillgreen.cjs');\n",
);

copyFileSync('canvas/template.tsx', 'dist/canvas.tsx');

// src/test-code/parser.ts loads these.
const wasm = { runtime: 'node_modules/web-tree-sitter/web-tree-sitter.wasm' };
for (const name of ['typescript', 'tsx', 'python', 'go', 'rust', 'java']) {
  wasm[name] = `node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`;
}
mkdirSync('dist/grammars');
for (const [name, file] of Object.entries(wasm)) writeFileSync(`dist/grammars/${name}.wasm`, readFileSync(file));

writeFileSync(
  'dist/THIRD-PARTY-LICENSES.txt',
  licences(
    Object.keys({
      ...metafile.inputs,
      ...children.metafile.inputs,
      ...taskctl.metafile.inputs,
      ...web.metafile.inputs,
    }).concat(Object.values(wasm)),
  ),
);

if (!process.argv.includes('--no-types')) {
  execFileSync(process.execPath, [createRequire(import.meta.url).resolve('typescript/bin/tsc'), '--noCheck'], {
    stdio: 'inherit',
  });
}

/**
 * Builds programs that must start quickly. What they load with import() is left out, and added to `parts` under a name
 * that starts with `prefix`. What they load with require() must be another of these programs.
 */
function buildPrograms(prefix, entryPoints) {
  const leaveOut = ({ kind, path, resolveDir }) => {
    if (kind === 'require-call') return { path: path.replace(/\.ts$/, '.cjs'), external: true };
    if (kind !== 'dynamic-import') return undefined;
    const file = resolve(resolveDir, path);
    const name = [prefix, ...relative('src', file).replace(/\.ts$/, '').split(sep)].join('-');
    parts[name] = file;
    return { path: `./${PARTS}/${name}.cjs`, external: true };
  };
  return build({
    ...common,
    entryPoints,
    outExtension: { '.js': '.cjs' },
    // Node's loader of ES modules, which import() would start too, adds a third to Node's own start.
    format: 'cjs',
    supported: { 'dynamic-import': false },
    define,
    // These print no stack traces.
    minifyIdentifiers: true,
    banner: { js: "'use strict';" },
    plugins: [{ name: 'leave-out', setup: (bundler) => bundler.onResolve({ filter: /^\./ }, leaveOut) }],
  });
}

/** The licence of every package that has code in the bundle. */
function licences(inputs) {
  const folders = new Set(inputs.map((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0]).filter(Boolean));
  const notices = [...folders]
    .filter((folder) => existsSync(join(folder, 'package.json')))
    .map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
      const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
      return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), 'utf8').trim() : ''}`;
    });
  return `${notices.sort().join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
