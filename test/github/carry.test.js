import { expect } from 'vitest';
import { saveGoal } from '../../src/commands/action/carry.ts';
import { Repository } from '../../src/git/repository.ts';
import { Journal } from '../../src/journal/journal.ts';
import { Project } from '../../src/journal/project.ts';
import { privateKey } from '../secrets/made-up.js';
import { fileTask, test } from '../support/sandbox.js';

test('the ignored files that agents wrote are saved with the goal, unless they hold a secret', async ({ box }) => {
  box.commit({ '.gitignore': 'local/\n' });
  box.write({ '../notes/A.js': 'export const a = 1;\n', '../notes/B.js': `export const b = \`${privateKey()}\`;\n` });
  box.goal({ max_retries_per_task: 0, tasks: [fileTask('A'), fileTask('B')] });
  box.agent('mkdir -p local; cp "$NOTES/$T.js" local/');
  box.run(3);
  box.git('init', '--quiet', '--bare', box.path('../remote'));
  box.git('remote', 'add', 'origin', box.path('../remote'));

  const project = new Project(box.repo);
  const journal = new Journal(project.goalFolder('g'));
  const repo = await Repository.open(box.repo, box.env);
  const line = { repo, remote: 'origin', signal: new AbortController().signal };
  const withheld = await saveGoal({ project, journal }, line, await repo.commitOf('HEAD'));
  journal.close();

  const [a, b] = journal.state.tasks.map(({ saved }) => `tillgreen-work/g/@${saved.leftOut.commit.slice(0, 12)}`);
  expect(withheld).toEqual([b]);
  expect(box.git('-C', box.path('../remote'), 'show', 'refs/tillgreen/g:branches.json')).toContain(a);
});
