import { passed, unmet } from '../engine/results.ts';
import { SCRIPT } from '../files/globs.ts';
import { path, text } from '../parsing/fields.ts';
import { about, convert, mapping } from '../parsing/shapes.ts';
import { conditionType, locate } from './condition.ts';

const script = convert(path, (value, refuse) =>
  SCRIPT.test(value) ? value : refuse('must be a JavaScript or TypeScript file, such as src/index.ts'),
);

const parser = () => import('./modules/find-export.ts');

export const exportsSymbol = conditionType({
  kind: 'exports_symbol',
  help: 'A file exports a name, itself or from another file.',
  schema: convert(
    mapping({
      file: about(script, 'A JavaScript or TypeScript file.'),
      symbol: about(text, 'The name of a value or a type, or "default".'),
    }),
    ({ file, symbol }) => ({ path: file, symbol }),
  ),
  describe: ({ path, symbol }) => `${symbol} from ${path}`,
  async check({ path, symbol }, { folder }) {
    const file = locate(folder, path);
    if (typeof file !== 'string') return file;
    const { whyNotExported } = await parser();
    try {
      const fault = whyNotExported(folder, file, symbol);
      return fault === undefined ? passed : unmet(fault);
    } catch (error) {
      // A file that may not be read, or code that is nested deeper than the stack.
      return unmet(`${path} could not be searched: ${(error as Error).message}`);
    }
  },
  // A chain of re-exports may end in a file of any kind, and be redirected by any tsconfig.json or package.json.
  // Reading it again costs no more than finding out would.
  isTouchedBy: () => true,
  // Loads the parser now, since an upgrade in the night could replace our files before it is needed.
  admit: async () => void (await parser()),
});
