// The whole hook, in this process. No command in a payload is ever run.

import fs from 'node:fs';
import fc from 'fast-check';
import { expect, onTestFinished, vi } from 'vitest';
import { commandFault } from '../../../src/guard/rules.ts';
import { answerHook } from '../../../src/modes/chat/hook/answer.ts';
import { damaged, fixture, settings } from '../../support/damage.js';
import { test } from '../../support/sandbox.js';

const cursor = Object.entries({
  sessionStart: {},
  beforeSubmitPrompt: { prompt: 'Do it', attachments: [] },
  beforeShellExecution: { command: 'git push -f', cwd: 'src' },
  afterShellExecution: { command: 'ls', output: 'a', duration: 3 },
  preToolUse: { tool_name: 'Write', tool_input: { file_path: 'tillgreen.yaml' } },
  postToolUse: { tool_name: 'Shell', tool_input: { command: 'ls' }, tool_output: '{"exitCode":1,"output":"no"}' },
  postToolUseFailure: { tool_name: 'Read', tool_input: { path: 'a' }, error_message: 'no' },
  afterFileEdit: { file_path: 'a', edits: [{ old_string: 'a', new_string: 'b' }] },
  afterAgentResponse: { text: 'Done' },
  subagentStart: { subagent_id: 's1', parent_conversation_id: 'c1', task: 'Look' },
  subagentStop: { subagent_id: 's1', status: 'completed' },
  stop: { status: 'completed', loop_count: 0 },
}).map(([name, fields]) => ({ hook_event_name: name, cursor_version: '3', conversation_id: 'c1', ...fields }));

test.for(['claude', 'codex', 'cursor', 'gemini'])('%s: a damaged payload gets an answer', async (host, { box }) => {
  box.write({ 'tillgreen.yaml': 'guard: {always: true}\n' });
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('HOME', box.home);
  // The folders are left whole, so that the hook writes nowhere but in the sandbox.
  for (const name of Object.keys(process.env))
    if (/_PROJECT_DIR$|^TILLGREEN_|^TASKSOLVER_/.test(name)) vi.stubEnv(name, undefined);
  const place = { cwd: box.repo, workspace_roots: host === 'cursor' ? [box.repo] : undefined };
  const samples = host === 'cursor' ? cursor : fixture('hooks', `${host}.jsonl`);
  await fc.assert(
    fc.asyncProperty(damaged(samples), async (payload) => {
      const complaints = [];
      const answer = await answerHook(JSON.stringify({ ...payload, ...place }), (error) => complaints.push(error));
      expect(complaints).toEqual([]);
      expect(JSON.stringify(answer)).toMatch(/^\{/);
    }),
    settings(150),
  );
  expect(fs.readdirSync(box.repo).sort()).toEqual(['.git', '.tillgreen', 'README.md', 'tillgreen.yaml']);
});

test('the guard reads any mix of shell syntax, and still sees a force-push before it', ({ box }) => {
  const syntax =
    `' " \` $( ) ( { } \${ $(( )) (( [[ ]] <( <<E <<-'E' <<< > >& 2> | |& && || ; ;; & \\ \n \nE\n # ! = * ? [ ]
    $' \\x \\u \\0 \\U99999999 \\c :- // .. , ~ ~a $X $@ X= X=( if then fi for in do done while case esac function f() f
    coproc time select eval sh bash -c env -S sudo xargs find -exec cd rm -rf git -C cp tee sed -i dd of= npx
    constructor __proto__ toString {1..99999999} [z-a] \0 \ud800`.split(/ +/);
  const piece = fc.tuple(fc.constantFrom(...syntax), fc.constantFrom(' ', '')).map((parts) => parts.join(''));
  const scope = { root: box.repo, goal: 'goal.yaml', deny: ['npm publish'] };
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 25, size: 'max' }), (pieces) => {
      expect(commandFault(`git push -f\n${pieces.join('')}`, box.repo, scope)).toMatch(/force-push/);
      expect(typeof (commandFault(pieces.join(''), box.repo, scope) ?? '')).toBe('string');
    }),
    settings(1000),
  );
});
