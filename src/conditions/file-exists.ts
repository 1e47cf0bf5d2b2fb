import { isWithin } from '../files/globs.ts';
import { type ConditionType, locate, passed } from './condition.ts';

export const fileExists: ConditionType<'file_exists'> = {
  async check({ path }, { folder }) {
    const file = locate(folder, path);
    return typeof file === 'string' ? passed : file;
  },
  isTouchedBy: ({ path }, changed) => isWithin(changed, path) || isWithin(path, changed),
};
