// The one description of a goal file: it validates, and goal.schema.json is generated from it.

import * as z from 'zod/mini';
import { conditionTypes } from '../conditions/table.ts';
import type { AgentSpec, Condition, Gate, HumanGate } from '../engine/goal.ts';
import { anyText, count, dollars, duration, globs, id, path, text, title, yesOrNo } from '../parsing/fields.ts';
import { about, convert, list, mapping, optional } from '../parsing/shapes.ts';

/** The kinds of item that a plan sets aside. */
export const setAside = z.enum(['optional', 'deferred', 'cancelled']);

export const protection = z.enum(['strict', 'flag', 'off']);

const agent = z.union([
  convert(text, (name): AgentSpec => ({ kind: 'named', name })),
  convert(
    mapping({
      name: optional(text, 'A known agent.'),
      command: optional(text, 'A shell command that reads the prompt on stdin.'),
      acp: optional(text, 'A command that speaks the Agent Client Protocol.'),
      args: optional(list(anyText), 'With name: arguments that take the place of its default permissions.'),
      env: optional(
        z.record(z.string(), anyText),
        'Variables for it. $NAME in a value stands for that variable of yours.',
      ),
    }),
    ({ name, command, acp, args, env }, refuse): AgentSpec => {
      if ([name, command, acp].filter(Boolean).length !== 1) return refuse('needs one of "name", "command" and "acp"');
      if (name) return { kind: 'named', name, args, env };
      if (args) return refuse('takes "args" only with "name"; put them in the command');
      return acp ? { kind: 'acp', command: acp, env } : { kind: 'command', command: command ?? '', env };
    },
  ),
]);
const agents = list(agent);

const conditionKinds = Object.fromEntries(
  conditionTypes.map(({ kind, schema, help }) => [
    kind,
    optional(
      convert(schema, (fields): Condition => ({ kind, ...fields })),
      help,
    ),
  ]),
);

const condition = convert(
  mapping({ ...conditionKinds, once: optional(yesOrNo, 'Later tasks may undo it.') }),
  ({ once, ...kinds }, refuse): Condition => {
    const [only, other] = Object.values<Condition | undefined>(kinds).filter((kind) => kind !== undefined);
    if (other) return refuse('has several conditions in one entry; begin each with its own "-"');
    if (!only) return refuse(`needs a value for one of ${Object.keys(conditionKinds).join(', ')}`);
    return once ? { ...only, once } : only;
  },
);

const reAct = convert(
  z.union([
    yesOrNo,
    mapping({
      max_steps: optional(count(1), 'Steps in an attempt. Default: 6.'),
      reflect_every: optional(count(1), 'Steps between reflections. Default: 3.'),
    }),
  ]),
  (value) => {
    const { max_steps, reflect_every } =
      typeof value === 'object' ? value : { max_steps: undefined, reflect_every: undefined };
    return value && { maxSteps: max_steps ?? 6, reflectEvery: reflect_every ?? 3 };
  },
);

const review = z.union([
  yesOrNo,
  mapping({
    agent: optional(agents, "The agent that reviews. Default: the task's own."),
    model: optional(text, 'Its model.'),
  }),
]);

const issueUrl = convert(text, (url, refuse) =>
  /^https?:\/\/[^/\s]+\/[\w.-]+\/[\w.-]+\/issues\/\d+$/.test(url)
    ? url
    : refuse('must be an address such as https://github.com/OWNER/NAME/issues/12'),
);

const task = mapping({
  id: about(id, 'Names the task; unique in the goal.'),
  title: about(title, 'What to do, in a line.'),
  description: optional(anyText, 'Markdown of any length, for the agent.'),
  depends_on: optional(list(id), 'Tasks that must be done first.'),
  after: optional(list(id), 'Tasks that must first be done, blocked or unable to start.'),
  parallel_group: optional(text, 'Without jobs, ready tasks of one group run together.'),
  batch: optional(text, 'Ready tasks of one batch share an agent turn and a commit.'),
  files: optional(globs, 'Where the agent should look.'),
  may_change: optional(globs, 'Protected files that this task may edit.'),
  estimate: optional(duration, 'How long it should take; the longest path starts first.'),
  agent: optional(agents, "Overrides the goal's agent."),
  model: optional(text, "Overrides the goal's model and models."),
  timeout: optional(duration, "Overrides the goal's timeout."),
  subagents: optional(
    list(
      mapping({
        type: about(text, 'A kind of subagent, such as explore.'),
        prompt_hint: optional(text, 'What to ask of it.'),
      }),
    ),
    'Subagents that the agent is advised to use.',
  ),
  rea_ct: optional(reAct, 'Makes each attempt short steps, with the checks run after each.'),
  review: optional(review, "Overrides the goal's review."),
  status: optional(z.enum(['done', 'skipped']), 'It is done already, or is not to be done.'),
  kind: optional(
    z.enum(['checkpoint', 'verify', 'manual']),
    "A checkpoint need not change anything; verify gets an agent only if its checks fail; a manual task is a person's to do.",
  ),
  issue: optional(issueUrl, 'The address of an issue on GitHub, which its pull request closes.'),
  done_when: optional(list(condition), 'Conditions that must all hold.'),
});

const gate = convert(
  z.union([
    text,
    mapping({
      run: about(text, 'The command.'),
      inputs: optional(globs, 'It runs at the start, at landings that touch these, and at the end.'),
      dormant: optional(yesOrNo, 'It does not run at all until a landing touches its inputs.'),
    }),
  ]),
  (value, refuse): Gate => {
    if (typeof value === 'string') return { run: value };
    const { run, inputs, dormant } = value;
    if (!inputs) return dormant ? refuse('is dormant, and so needs "inputs" that wake it') : { run };
    if (inputs.length === 0) return refuse('has empty "inputs"; name the files that it reads, or leave that key out');
    // Exceptions with nothing before them are exceptions to every file.
    return { run, inputs: inputs[0]?.startsWith('!') ? ['**', ...inputs] : inputs, dormant: dormant || undefined };
  },
);

const notifier = convert(
  mapping({
    command: optional(text, 'A shell command.'),
    webhook: optional(text, 'A URL, or $NAME for a variable that holds one.'),
  }),
  ({ command, webhook }, refuse) => {
    if (command && !webhook) return { command };
    return webhook && !command ? { webhook } : refuse('needs either "command" or "webhook"');
  },
);

const humanGate = convert(
  z.union([
    id,
    mapping({
      before: optional(id, 'The task that waits for approval.'),
      after: optional(id, 'The task whose result needs approval.'),
      question: optional(text, 'What to ask.'),
    }),
  ]),
  (value, refuse): HumanGate => {
    const { before, after, question } =
      typeof value === 'string' ? { before: value, after: undefined, question: undefined } : value;
    if (before && !after) return { task: before, when: 'before', question: question ?? `May ${before} begin?` };
    return after && !before
      ? { task: after, when: 'after', question: question ?? `Is the result of ${after} acceptable?` }
      : refuse('needs either "before" or "after"');
  },
);

const settings = {
  $schema: optional(text, 'For editors.'),
  agent: optional(agents, 'An agent, {command: ...}, or a list to try in order.'),
  model: optional(text, "The first agent's model. Beats models."),
  models: optional(
    mapping({
      fast: optional(text, 'An easy task begins on this one.'),
      deep: optional(text, 'A hard task begins on this one, and one that is stuck moves to it.'),
    }),
    "The first agent's models.",
  ),
  prices: optional(
    z.record(
      z.string(),
      mapping({
        input: about(dollars, 'USD per million input tokens.'),
        output: about(dollars, 'USD per million output tokens.'),
        cached: optional(dollars, 'USD per million cached tokens. Default: as input.'),
      }),
    ),
    'For agents that report tokens but no cost: by model, by agent, or "default".',
  ),
  jobs: optional(count(1), 'How many tasks run at once.'),
  check_jobs: optional(count(1), 'How many checks run at once. Default: what the cores can carry.'),
  work_ahead: optional(yesOrNo, 'The next task may start while the gates of the one before it run. Default: true.'),
  batch_gates: optional(count(1), 'Up to this many waiting commits share one run of the gates. Default: 1.'),
  auto_batch: optional(
    convert(z.union([count(1), yesOrNo]), (value) => (value === true ? 4 : Number(value))),
    'Groups small, related tasks into batches of up to this many; true means 4. Default: false.',
  ),
  max_retries_per_task: optional(count(0), 'Attempts after the first. Default: 3.'),
  max_auto_rounds: optional(count(1), 'A cap on agent turns in a run.'),
  timeout: optional(duration, 'The longest agent turn. Default: 30m.'),
  idle_timeout: optional(duration, 'The longest silence of an agent. Default: 10m.'),
  check_timeout: optional(duration, 'The longest check. Default: 15m.'),
  shell: optional(text, 'The shell for checks. Default: sh, or cmd.exe on Windows.'),
  setup: optional(
    convert(list(anyText), (commands) =>
      commands.map((each) => each.trim()).filter((each) => !/^(false)?$/i.test(each)),
    ),
    'Commands that prepare a worktree; false for none. Default: inferred from the lockfile.',
  ),
  copy: optional(globs, 'Ignored files that each worktree needs; never committed.'),
  pass_env: optional(
    list(text),
    'Variables that checks and setup need, and would not get: model keys, notify addresses and, with --issues, GH_TOKEN.',
  ),
  gates: optional(list(gate), 'Commands that must pass for every landing, or for those that touch their inputs.'),
  protect: optional(globs, 'Files to protect besides the defaults.'),
  may_change: optional(globs, 'Protected files that every task may edit.'),
  protection: optional(protection, 'What happens to edits of protected files. Default: strict.'),
  sandbox: optional(
    z.enum(['auto', 'required', 'off']),
    "Whether agents, set-up and checks run in the system's sandbox. Default: auto, where it has one.",
  ),
  writable: optional(list(text), 'More folders that they may write in the sandbox, such as ~/.m2.'),
  notify: optional(list(notifier), 'Told of each question, each blocked task and the end.'),
  state_file: optional(path, 'Where to keep a Markdown view of the run.'),
  auto_resume_on_session: optional(yesOrNo, 'A new chat is told about the unfinished goal.'),
  delegate: optional(yesOrNo, 'The chat hands each task to a worker subagent.'),
  guard: optional(
    mapping({
      deny: optional(list(text), 'Command prefixes to deny besides the defaults.'),
      allow: optional(list(text), 'Command prefixes that the guard leaves to the host.'),
      always: optional(yesOrNo, 'Guard every chat, also with no goal active.'),
    }),
    "The guard on a chat's commands.",
  ),
  after_edit: optional(text, "In a chat, runs on each edited file; the file's path is added as one argument."),
  after_stop: optional(text, 'In a chat with no goal active, runs when the agent stops; its result is recorded.'),
  commit_hooks: optional(yesOrNo, "Whether the project's pre-commit hook runs as a check. Default: true."),
  proof: optional(
    z.enum(['try', 'required', 'off']),
    'Whether a task with no conditions must prove itself with a new test. Default: try.',
  ),
  review: optional(
    review,
    'Whether a second agent reads each diff, or which one does. Default: with a named agent, where a task has no conditions and no new test proves it.',
  ),
  acceptance: optional(
    list(z.union([text, convert(mapping({ command: about(text, 'The command.') }), ({ command }) => command)])),
    'Commands that must pass at the end.',
  ),
};

const goalOnly = {
  id: optional(id, "Names the goal and its branch. Default: the file's name."),
  title: optional(title, 'The goal in a line. Default: its id.'),
  tasks: about(list(task), 'The units of work; each lands as one commit.'),
  human_gates: optional(list(humanGate), 'Questions that a person must approve, before or after a task.'),
};

/** Written once in the JSON Schema, under these names. */
export const namedParts = { task, condition, agent };

export const goalOnlyKeys = Object.keys(goalOnly);
export const settingKeys = Object.keys(settings);
export const defaultsSchema = mapping(settings);
export const goalSchema = mapping({ ...goalOnly, ...settings });

export type Settings = z.output<typeof defaultsSchema>;
export type GoalFile = z.output<typeof goalSchema>;
