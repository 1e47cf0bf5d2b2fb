// Bundles src/ with its libraries into dist/, so that an install has no dependencies and starts quickly.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { buildParts, PARTS, writeModule } from './build-parts.js';
import { compileAhead, loader } from './compile-ahead.js';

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

const define = { STATE_SHAPE: JSON.stringify(hashOf('src/engine')) };

/** All that the small programs below may load with import(). */
const modules = {
  main: 'src/cli/main.ts',
  'hook-loop': 'src/modes/chat/hook/loop-events.ts',
  'hook-canvas': 'src/ui/canvas/canvas.ts',
  'hook-guard': 'src/guard/rules.ts',
  'hook-commands': 'src/modes/chat/hook/user-commands.ts',
  'hook-yaml': 'src/modes/chat/hook/yaml.ts',
};

const library = { index: 'src/index.ts', reasoning: 'src/reasoning/index.ts' };

const metafile = await buildParts({ ...common, define, entryPoints: { ...modules, ...library } });
for (const name of Object.keys(library)) writeModule(name, metafile);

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

// The hook runs on every tool call, and Node starts a CommonJS file sooner than a module.
const programs = await build({
  ...common,
  entryPoints: {
    tillgreen: 'src/cli/bin.ts',
    hook: 'src/cli/hook.ts',
    'status-json': 'src/cli/status-json.ts',
    'tasksolver-run': 'src/cli/tasksolver/tasksolver-run.ts',
    'tasksolver-status': 'src/cli/tasksolver/tasksolver-status.ts',
    'tasksolver-sync-hooks': 'src/cli/tasksolver/tasksolver-sync-hooks.ts',
  },
  outExtension: { '.js': '.cjs' },
  format: 'cjs',
  define,
  // import() would start Node's module loader, which takes a third as long as Node's own start.
  supported: { 'dynamic-import': false },
  // These print no stack traces.
  minifyIdentifiers: true,
  banner: { js: `'use strict';\n${await loader()}` },
  plugins: [
    {
      name: 'load-on-demand',
      setup(bundler) {
        bundler.onResolve({ filter: /^\./ }, onDemand);
      },
    },
  ],
});

const heavy = Object.entries(programs.metafile.outputs['dist/hook.cjs'].inputs).find(
  ([file, { bytesInOutput }]) =>
    bytesInOutput > 0 && /node_modules|^src\/(?:run|steps|goals|checks|git|agents)\//.test(file),
);
if (heavy) throw new Error(`The hook's bundle holds ${heavy[0]}. Load it with import(), where an event needs it.`);

await compileAhead(['hook.cjs', 'status-json.cjs']);

// taskctl is one file, because people copy it into a worktree. There it has no extension, so the project around it
// decides whether Node reads it as CommonJS or as a module, and it must run as either.
const taskctl = await build({
  ...common,
  entryPoints: { taskctl: 'src/taskctl/bin.ts' },
  outExtension: { '.js': '.cjs' },
  format: 'iife',
  define,
  banner: { js: "'use strict';\n((require) => {" },
  footer: { js: "})(typeof require === 'function' ? require : process.getBuiltinModule);" },
});

const web = await build({
  ...common,
  entryPoints: { app: 'web/main.tsx', index: 'web/index.html', icon: 'web/icon.svg' },
  outdir: 'dist/web',
  platform: 'browser',
  target: 'es2022',
  format: 'esm',
  minify: true,
  loader: { '.html': 'copy', '.svg': 'copy' },
});

copyFileSync('canvas/template.tsx', 'dist/canvas.tsx');

writeFileSync(
  'dist/THIRD-PARTY-LICENSES.txt',
  licences(
    Object.keys({
      ...metafile.inputs,
      ...children.metafile.inputs,
      ...taskctl.metafile.inputs,
      ...web.metafile.inputs,
    }),
  ),
);

if (!process.argv.includes('--no-types')) {
  execFileSync(process.execPath, [createRequire(import.meta.url).resolve('typescript/bin/tsc'), '--noCheck'], {
    stdio: 'inherit',
  });
}

/** Leaves what is imported on demand out of a small program, and points to its place in dist/. */
function onDemand({ kind, path, resolveDir }) {
  if (kind === 'require-call') return { path: path.replace(/\.ts$/, '.cjs'), external: true };
  if (kind !== 'dynamic-import') return undefined;
  const name = Object.keys(modules).find((entry) => resolve(modules[entry]) === resolve(resolveDir, path));
  return name
    ? { path: `./${PARTS}/${name}.cjs`, external: true }
    : { errors: [{ text: `Add ${path} to \`modules\`.` }] };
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

function hashOf(folder) {
  const hash = createHash('sha256');
  for (const file of readdirSync(folder, { recursive: true })
    .filter((f) => f.endsWith('.ts'))
    .sort())
    hash.update(readFileSync(join(folder, file)));
  return hash.digest('hex').slice(0, 16);
}
