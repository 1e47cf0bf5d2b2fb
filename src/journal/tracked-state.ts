import { Refusal } from '../errors.ts';
import { tryGit } from '../git/git.ts';
import { cleanEnv } from '../process/environment.ts';
import { STATE_FOLDER } from './project.ts';

/** State that came with a repository could name any command. A pull can bring it into a clone that is trusted. */
export async function refuseTrackedState(root: string, env = cleanEnv(process.env)): Promise<void> {
  const args = ['ls-files', '--', `:(literal,icase)${STATE_FOLDER}`];
  const listed = await tryGit(args, { cwd: root, env, maxBytes: 100 }).catch(() => undefined);
  if (listed?.stdout) {
    throw new Refusal(
      `${STATE_FOLDER}/ is tracked by git, so it may hold someone else's state.`,
      `Take it out with \`git rm -r ${STATE_FOLDER}\`, and commit.`,
    );
  }
}
