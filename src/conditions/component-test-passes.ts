import { describeCondition } from '../engine/goal.ts';
import { Refusal } from '../errors.ts';
import { describeAmbiguity, findTests } from './components/find-tests.ts';
import type { ConditionType } from './condition.ts';
import { probe } from './probe/job.ts';

export const componentTestPasses: ConditionType<'component_test_passes'> = {
  check: (condition, { run }) => run(probe(describeCondition(condition), { kind: 'test', test: condition.test })),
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
};
