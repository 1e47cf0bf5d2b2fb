import { passed, unmet } from '../engine/results.ts';
import { matches } from '../files/globs.ts';
import { path } from '../parsing/fields.ts';
import { convert } from '../parsing/shapes.ts';
import { conditionType } from './condition.ts';

export const gitHasChangesIn = conditionType({
  kind: 'git_has_changes_in',
  help: 'The task changed something under this path.',
  schema: convert(path, (path) => ({ path })),
  describe: ({ path }) => path,
  check: async ({ path }, { changed }) =>
    (await changed()).some((file) => matches(file, [path]))
      ? passed
      : unmet(`Nothing in ${path} has changed since the task began.`),
  isTouchedBy: () => false,
});
