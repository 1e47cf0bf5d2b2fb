// Rewrites goal.schema.json from src/goals/schema.ts.
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';

process.chdir(join(import.meta.dirname, '..'));
const file = resolve('node_modules/.cache/json-schema.cjs');
await build({
  entryPoints: ['src/goals/json-schema.ts'],
  bundle: true,
  platform: 'node',
  outfile: file,
  logLevel: 'error',
});
const { jsonSchema } = createRequire(file)(file);
writeFileSync('goal.schema.json', `${JSON.stringify(jsonSchema(), null, 2)}\n`);
