import { describe, expect } from 'vitest';
import { Chat } from '../../support/chat.js';
import { fileTask, test } from '../../support/sandbox.js';

/** The tasks have passed their checks. `says` ends a turn with a reply, as the host reports one. */
function reviewing(box, host, tasks = [fileTask('A', { review: true })]) {
  box.goal({ tasks });
  const chat = new Chat(box, { host });
  chat.begin();
  chat.edit(Object.fromEntries(tasks.map(({ id }) => [`${id}.txt`, 'first draft\n'])));
  const says = (text) => {
    if (host === 'cursor') chat.send('afterAgentResponse', '', { text });
    return chat.stop({ last_assistant_message: text });
  };
  return { chat, says, prompt: says('APPROVED, if you ask me.') };
}

describe.concurrent("a chat's reviewer", () => {
  test.for(['cursor', 'claude'])('gets the diff in a file, and sends the work back once: %s', (host, { box }) => {
    const { chat, says, prompt } = reviewing(box, host);
    expect(box.read(/A: `(.*)`/.exec(prompt)[1])).toMatch(/Do A.*\+first draft/s);
    expect(says('Review of A\nCHANGES REQUESTED: It is only a draft.')).toContain('It is only a draft.');
    chat.edit({ 'A.txt': 'final\n' });
    says('Mended.');
    expect(box.status().state).toBe('done');
  });

  test('cannot finish work that no longer passes', ({ box }) => {
    const { says } = reviewing(box, 'claude');
    box.exec(['rm', 'A.txt']);
    expect(says('APPROVED')).toContain('The last attempt failed');
  });

  test('a reply with no verdict is asked for again, and then goes to a person', ({ box }) => {
    const { says } = reviewing(box, 'cursor');
    expect(says('All good.')).toContain('# Review');
    says('All good.');
    expect(box.states()).toEqual({ A: 'review' });
  });

  test('each task of a group gets its own verdict', ({ box }) => {
    const tasks = ['A', 'B'].map((id) => fileTask(id, { review: true, parallel_group: 'both' }));
    const { says } = reviewing(box, 'claude', tasks);
    says('## Review of A\n**APPROVED**\n\n**Review of B:**\nNEEDS A PERSON: Is the wording right?');
    expect(box.states()).toEqual({ A: 'done', B: 'review' });
    expect(box.cli(0, ['questions']).stdout).toContain('Is the wording right?');
  });
});
