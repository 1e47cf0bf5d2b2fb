import { matches } from '../files/globs.ts';
import { type ConditionType, failed, passed } from './condition.ts';

export const gitHasChangesIn: ConditionType<'git_has_changes_in'> = {
  check: async ({ path }, { changed }) =>
    (await changed()).some((file) => matches(file, [path]))
      ? passed
      : failed(`Nothing in ${path} has changed since the task began.`),
  isTouchedBy: () => false,
};
