import { Repository } from '../../src/git/repository.ts';

/** A goal as the reader gives it, with the fields that protection looks at. */
export const goalWith = (settings = {}) => ({
  path: 'goal.yaml',
  gates: [],
  acceptance: [],
  tasks: [],
  protect: [],
  protection: 'strict',
  ...settings,
});

/** A task that is done when these commands pass. */
export const commandTask = (id, commands, more = {}) => ({
  id,
  done_when: [commands].flat().map((run) => ({ command_passes: run })),
  ...more,
});

/** An agent that runs the shell lines given for its task. */
export function agentFor(box, scripts) {
  const cases = Object.entries(scripts).map(([task, script]) => `${task})\n${script}\n;;`);
  box.agent(`case $T in\n${cases.join('\n')}\nesac`);
}

/** Each task's evidence if it is done, `asks` if a question keeps it from landing, and otherwise its state. */
export function endings({ tasks, questions }) {
  const ending = ({ id, state, evidence }) =>
    state !== 'review' && questions.some(({ task }) => task === id) ? 'asks' : state === 'done' ? evidence : state;
  return Object.fromEntries(tasks.map((task) => [task.id, ending(task)]));
}

/** The sandbox's repository, and a way to make commits in it. A file is text, JSON, `{link}`, or null to delete it. */
export async function openRepository(box, folder = '.') {
  const repo = await Repository.open(box.path(folder), box.env);
  const blobOf = async (content) => {
    if (content === null) return null;
    if (typeof content.link === 'string') return { ...(await repo.write(content.link)), mode: '120000' };
    return repo.write(typeof content === 'string' ? content : JSON.stringify(content));
  };
  const commitOn = async (parent, files) => {
    const blobs = await Promise.all(
      Object.entries(files).map(async ([path, content]) => [path, await blobOf(content)]),
    );
    return repo.commit(await repo.editTree(await repo.treeOf(parent), new Map(blobs)), [parent], 'A change\n');
  };
  return { repo, commitOn, head: await repo.commitOf('HEAD') };
}
