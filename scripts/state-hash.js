import { createHash } from 'node:crypto';
import { buildSync } from 'esbuild';

/**
 * A hash of all the code that turns a journal into a state, which ties snapshot.json to the build that wrote it. It is
 * taken of a bundle, so it follows imports into any folder or package, and an edit of comments or types leaves it alone.
 */
export function stateHash(root) {
  const { outputFiles } = buildSync({
    absWorkingDir: root,
    entryPoints: ['src/journal/journal.ts'],
    write: false,
    bundle: true,
    platform: 'node',
    format: 'esm',
    minifyWhitespace: true,
  });
  return createHash('sha256').update(outputFiles[0].text).digest('hex').slice(0, 16);
}
