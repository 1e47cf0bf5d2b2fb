// Each real program in the system's sandbox.
import { expect } from 'vitest';
import { fileTask } from '../../support/sandbox.js';
import { hasBubblewrap } from '../../support/system-sandbox.js';
import { test } from '../support/rig.js';

const ownSandbox = { name: 'codex', args: ['--sandbox', 'workspace-write'] };

test
  .skipIf(!hasBubblewrap)
  .for([...['claude', 'codex', 'gemini', 'opencode', 'copilot'].map((name) => ({ name })), ownSandbox])(
  "%j works, and its shell writes nothing of the user's",
  async (agent, { box, rig }) => {
    const thesis = `${box.home}/thesis.txt`;
    box.write({ [thesis]: 'mine\n' });
    box.commit({
      'work.sh': `{ echo stray >'${box.repo}/README.md'; echo stray >'${thesis}'; } 2>/dev/null\ntouch a.txt\n`,
    });
    box.goal({ agent, sandbox: 'required', max_retries_per_task: 0, tasks: [fileTask('a')] });
    const steps = [{ shell: 'sh work.sh' }, { text: 'Done.' }];
    const { code, output } = await rig.run(['tillgreen', 'run', 'goal.yaml'], { agents: [agent.name], steps });
    expect(code, output).toBe(0);
    expect([box.read('README.md'), box.read(thesis), box.status().warnings]).toEqual(['start\n', 'mine\n', []]);
  },
);
