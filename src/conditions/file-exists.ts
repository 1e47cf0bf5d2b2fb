import { passed } from '../engine/results.ts';
import { isWithin } from '../files/globs.ts';
import { path } from '../parsing/fields.ts';
import { convert } from '../parsing/shapes.ts';
import { conditionType, locate } from './condition.ts';

export const fileExists = conditionType({
  kind: 'file_exists',
  help: 'This path exists.',
  schema: convert(path, (path) => ({ path })),
  describe: ({ path }) => path,
  async check({ path }, { folder }) {
    const file = locate(folder, path);
    return typeof file === 'string' ? passed : file;
  },
  isTouchedBy: ({ path }, changed) => isWithin(changed, path) || isWithin(path, changed),
});
