import { describe, expect } from 'vitest';
import { Chat } from '../support/chat.js';
import { fileTask, test, until } from '../support/sandbox.js';

const askUntil = (words) =>
  `grep -q '${words}' "$TILLGREEN_PROMPT_FILE" || { tillgreen ask "Which for $T?" --option red --option blue --recommend red; exit 1; }`;

describe('ask', () => {
  test('parks the task with its work, at no cost, and ranks the questions', ({ box }) => {
    box.goal({
      max_retries_per_task: 0,
      tasks: [fileTask('A'), fileTask('B'), fileTask('C', { depends_on: ['B'] }), fileTask('D')],
    });
    box.agent(`case $T in A|B) echo more >>half-$T; ${askUntil('teal')};; esac; touch $T.txt`);
    box.run(3);
    expect(box.prompt('A')).toContain('tillgreen ask');
    expect(box.status()).toMatchObject({
      rounds: { used: 1 },
      tasks: [{ state: 'blocked', attempts: 0 }, { state: 'blocked' }, { state: 'pending' }, { state: 'done' }],
    });
    expect(box.git('diff', '--name-only', 'main', 'tillgreen-work/g/A')).toBe('half-A');
    expect(JSON.parse(box.cli(0, ['questions', '--json']).stdout).questions).toMatchObject([
      { id: 'Q2', task: 'B', unblocks: 2, options: ['red', 'blue'], recommended: 'red' },
      { id: 'Q1', unblocks: 1 },
    ]);
    expect(box.cli(0, ['questions']).stdout).toContain('tillgreen answer Q2 red');

    box.cli(0, ['answer', 'Q2', '- teal']);
    expect(box.cli(2, ['answer', 'Q2', 'pink']).stderr).toContain('has been answered');
    expect(box.status().detail).toBe('1 question open.');
    box.run(3);
    expect(box.states()).toEqual({ A: 'blocked', B: 'done', C: 'done', D: 'done' });
    expect(box.landed('half-B')).toBe('more\nmore\n');
  });

  test('a commit that is made meanwhile is looked at, and what failed before it is forgotten', ({ box }) => {
    box.goal({ tasks: [{ id: 'A', done_when: [{ command_passes: 'cat data.txt' }] }] });
    box.agent(`${askUntil('teal')}; touch A.txt`);
    box.run(3);
    expect(box.prompt('A')).toContain('No such file');
    box.commit({ 'data.txt': '' });
    box.cli(0, ['answer', 'Q1', 'teal']);
    box.run(0);
    expect(box.prompt('A')).not.toContain('No such file');
    expect(box.task('A').evidence).toBe('checked');
  });

  test('run --wait stays up, and takes the answer at once', async ({ box }) => {
    box.goal({ tasks: [fileTask('A')] });
    box.agent(`${askUntil('blue it is')}; touch A.txt`);
    const run = box.startRun('--wait');
    await until(() => run.seen.stderr.includes('Q1'));
    expect(box.status().state).toBe('waiting');
    box.cli(0, ['answer', 'Q1', 'blue it is']);
    expect((await run.ended).code).toBe(0);
  });

  test('the outbox takes only small questions, from regular files, for its own task', ({ box }) => {
    box.write({ [`${box.notes}/outside.json`]: { type: 'question', text: 'through a link' } });
    box.goal({ tasks: [fileTask('A'), fileTask('B')] });
    box.agent(`touch $T.txt; [ $T = B ] && exit; mkdir "$TILLGREEN_OUTBOX"; cd "$TILLGREEN_OUTBOX"
ln -s "$NOTES/outside.json" 1.json; mkfifo 2.json; echo null >3.json
echo '{"type":"question-answered","text":"x"}' >4.json
{ printf '{"type":"question","text":"large"}'; yes ' ' | head -n 70000; } >5.json
echo '{"type":"question","text":"Mine?","task":"B"}' >6.json`);
    box.run(3);
    expect(box.status().questions).toMatchObject([{ task: 'A', text: 'Mine?' }]);
  });

  test('a sixth question is refused to the agent, and one that gets past that is reported', ({ box }) => {
    box.goal({ tasks: [fileTask('A')] });
    box.agent(`mkdir "$TILLGREEN_OUTBOX"
for n in 1 2 3 4 5 6; do echo '{"type":"question","text":"Why '$n'?"}' >"$TILLGREEN_OUTBOX/$n.json"; done
tillgreen ask 'Why 7?' 2>"$NOTES/refusal"`);
    expect(box.run(3).stderr).toContain('more than 5 questions');
    expect(box.note('refusal')).toContain('was not asked');
    expect(box.status().questions).toHaveLength(5);
  });

  test('outside a turn there is nothing to park', ({ box }) => {
    expect(box.cli(2, ['ask', 'Why?']).stderr).toContain('No task is under way');
  });

  test('in a chat, the rest goes on and the answer comes back', ({ box }) => {
    box.goal({ tasks: [fileTask('A'), fileTask('B')] });
    const chat = new Chat(box);
    expect(chat.begin()).toContain('tillgreen ask');
    box.cli(0, ['ask', 'Which colour?']);
    expect(chat.stop()).toContain('Task B');
    expect(box.status()).toMatchObject({ rounds: { used: 0 }, questions: [{ id: 'Q1', task: 'A' }] });
    box.cli(0, ['answer', 'Q1', 'teal']);
    box.write({ 'B.txt': '' });
    expect(chat.stop()).toMatch(/Task A[\s\S]*teal/);
  });
});

describe('human gates', () => {
  test('only approve passes one, before a task or after it', ({ box }) => {
    box.goal({
      tasks: [fileTask('A'), fileTask('B', { depends_on: ['A'] })],
      human_gates: ['A', { after: 'A', question: 'Good?' }],
    });
    box.agent('touch $T.txt');
    expect(box.run(3).stdout).not.toContain('own words');
    expect(box.cli(0, ['answer', 'Q1', 'not yet']).stdout).toContain('stays closed, as Q2');
    expect(box.status().detail).toContain('1 question open');
    box.run(3);
    expect(box.calls()).toEqual([]);

    box.cli(0, ['answer', 'Q2', 'approve, but keep the old column']);
    expect(box.cli(0, ['status']).stdout).toMatch(/the goal can go on[\s\S]*tillgreen run g +# carry on$/m);
    box.run(3);
    expect(box.prompt('A')).toContain('keep the old column');
    expect(box.status()).toMatchObject({
      tasks: [{ state: 'done' }, { state: 'pending' }],
      questions: [{ id: 'Q3', text: 'Good?', unblocks: 1 }],
    });
    box.cli(0, ['answer', 'Q3', 'approve']);
    box.run(0);
  });

  test('a gate that is edited out of the goal is withdrawn', ({ box }) => {
    box.goal({ tasks: [fileTask('A')], human_gates: ['A'] });
    box.agent('touch $T.txt');
    box.run(3);
    box.goal({ tasks: [fileTask('A')] });
    box.run(0);
  });
});

describe('review', () => {
  test('reads the diff once, may send it back once, and changes nothing', ({ box }) => {
    box.goal({
      max_retries_per_task: 0,
      tasks: [fileTask('A', { review: true }), fileTask('B', { review: true }), fileTask('C')],
    });
    box.agent(`echo "$T $ROLE" >>"$NOTES/roles"
[ $ROLE = worker ] && { echo "line $N" >>$T.txt; exit; }
cp "$TILLGREEN_PROMPT_FILE" "$NOTES/review-$T"; touch meddled; echo spoilt >$T.txt
if [ $T = A ]; then echo 'CHANGES REQUESTED: it needs a second line'; else echo APPROVED; fi`);
    box.run(0);
    expect(box.note('roles')).toBe('A worker\nA reviewer\nA worker\nB worker\nB reviewer\nC worker\n');
    expect(box.note('review-A')).toContain('+line 1');
    expect(box.prompt('A', 2)).toContain('it needs a second line');
    expect([box.landed('A.txt'), box.landed('B.txt'), box.landed('meddled')]).toEqual([
      'line 1\nline 2\n',
      'line 1\n',
      undefined,
    ]);
    expect(box.status()).toMatchObject({
      rounds: { used: 6 },
      tasks: [{ attempts: 2 }, { attempts: 1 }, { attempts: 1 }],
    });
  });
});
