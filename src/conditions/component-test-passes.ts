import { Refusal } from '../errors.ts';
import { path } from '../parsing/fields.ts';
import { convert } from '../parsing/shapes.ts';
import { describeAmbiguity, findTests } from './components/find-tests.ts';
import { conditionType } from './condition.ts';
import { probe } from './probe/job.ts';

export const componentTestPasses = conditionType({
  kind: 'component_test_passes',
  help: "A component's test passes: its name, or the test file's path.",
  schema: convert(path, (test) => ({ test })),
  describe: ({ test }) => test,
  check: ({ test }, { run }) => run(probe(`component_test_passes: ${test}`, { kind: 'test', test })),
  isTouchedBy: () => true,
  isReachedBy({ test }, paths, folder) {
    return import('./components/may-affect.ts')
      .then(({ mayAffect }) => mayAffect(test, paths, folder))
      .catch(() => true);
  },
  async admit(conditions, root, env) {
    const names = [...new Set(conditions.map(({ test }) => test))];
    for (const [name, files] of await findTests(root, names, env)) {
      if (files.length > 1)
        throw new Refusal(describeAmbiguity(name, files), 'Give `component_test_passes` the path of one.');
    }
  },
  runsCode: true,
});
