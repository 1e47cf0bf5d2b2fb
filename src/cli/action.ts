// The steps of action.yml. Its inputs come as variables, so that no shell reads them.

import { appendFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { beginNight, checkNight, endNight } from '../commands/action/night.ts';
import { rejectTurnedDown } from '../commands/action/turned-down.ts';
import type { CommandOptions } from '../commands/between-runs.ts';
import { NoIssues } from '../commands/issues/read.ts';
import { restackOnHead } from '../commands/update.ts';
import { describeRefusal, Refusal } from '../errors.ts';
import { tryGit, withSettings } from '../git/git.ts';
import { reloadGoal } from '../goals/carry-on.ts';
import { findProject, Project, readState } from '../journal/project.ts';
import { parseDuration } from '../parsing/times.ts';
import { cleanEnv } from '../process/environment.ts';
import { list, sections } from '../text/markdown.ts';
import { firstBytes } from '../text/plain-text.ts';
import { markdownReport } from '../ui/report/report.ts';
import { loginsIn } from './issues.ts';
import { withProgress } from './progress.ts';
import { agentsOf, limitsOf } from './run-flags.ts';
import { runInTerminal } from './run-in-terminal.ts';
import { exitCodes, print, warn } from './terminal.ts';

/** The shares of the job's time by which the run, and then the checks of its pull requests, must have ended. */
const [RUN_SHARE, CHECKS_SHARE] = [0.75, 0.92];
/** GitHub takes a summary of up to 1 MiB. */
const MOST_SUMMARY_BYTES = 1_000_000;

const input = (name: string) => process.env[`TILLGREEN_INPUT_${name}`]?.trim() || undefined;

export async function action(step: 'begin' | 'work' | 'end'): Promise<void> {
  const project = new Project(findProject(process.cwd()));
  await setUpGit(project.root, process.env.GH_TOKEN);
  try {
    await { begin, work, end }[step](project);
  } catch (error) {
    if (error instanceof Refusal) summarise(describeRefusal(error, ' '));
    if (!(error instanceof NoIssues)) throw error;
    print(error.message);
  }
}

function timeLimitMs(): number {
  const limit = parseDuration(input('TIME_LIMIT') ?? '');
  if (limit && /\D$/.test(input('TIME_LIMIT') ?? '')) return limit;
  throw new Refusal(`time-limit "${input('TIME_LIMIT')}" is no length of time.`, 'Write it as 6h or 90m.');
}

async function begin(project: Project): Promise<void> {
  timeLimitMs();
  const gates = input('GATES')?.match(/\S[^\r\n]*/g) ?? [];
  const request = { selection: input('ISSUES') ?? '', trusts: loginsIn([input('TRUST') ?? '']), gates };
  await withProgress(project, async (options) => {
    const say = (text: string) => {
      print(text);
      summarise(list([text]));
    };
    const { id } = await beginNight({ ...options, say }, request);
    append('GITHUB_OUTPUT', `goal=${id}\n`);
  });
}

async function work(project: Project): Promise<void> {
  const { root } = project;
  const state = readState(project, input('GOAL') ?? '');
  const agents = agentsOf({ agent: input('AGENT'), agentCommand: input('AGENT_COMMAND') });
  const read = reloadGoal(state, { root, overrides: { agents, model: input('MODEL'), jobs: input('JOBS') } });
  // With no sandbox, an agent could change the program that the last step gives the token to.
  const goal = { ...read, sandbox: read.sandbox ?? 'required' };
  const timeAt = (share: number) => Number(input('STARTED')) * 1000 + share * timeLimitMs();
  const limits = { ...limitsOf({ budget: input('BUDGET') }), deadline: timeAt(RUN_SHARE) };
  const within = (share: number, part: (options: CommandOptions) => Promise<unknown>) =>
    withProgress(project, async (options) => {
      const timeUp = AbortSignal.timeout(Math.max(0, Math.round(timeAt(share) - Date.now())));
      await part({ ...options, signal: AbortSignal.any([options.signal, timeUp]) }).catch((error: unknown) => {
        if (!timeUp.aborted) throw error;
        warn('The time is up. The next night carries on.');
      });
    });

  const preparations = [
    async (options: CommandOptions) => (await restackOnHead(options, goal)).text,
    (options: CommandOptions) => rejectTurnedDown(options, goal.id),
  ];
  for (const prepare of state.landings.length > 0 ? preparations : []) {
    await within(RUN_SHARE, async (options) => {
      const text = await prepare(options);
      if (text) print(text);
    }).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      warn(error.message);
    });
    if (process.exitCode === exitCodes.interrupted) return;
  }
  const code = await runInTerminal(goal, { root, limits });
  if (code !== exitCodes.interrupted) await within(CHECKS_SHARE, (options) => checkNight(options, goal));
  // Work that is left is the next night's, and no failure of the job.
  if (code !== exitCodes.success && code !== exitCodes.workLeft) process.exitCode = code;
}

async function end(project: Project): Promise<void> {
  const { goal } = readState(project, input('GOAL') ?? '');
  const told: string[] = [];
  const say = (text: string) => {
    print(text);
    told.push(text);
  };
  try {
    const comment = input('COMMENT')?.toLowerCase() === 'true';
    await withProgress(project, (options) => endNight({ ...options, say }, goal, { comment }));
  } finally {
    summarise(sections(list(told), await markdownReport(project, goal.id)));
  }
}

/** For this process and its own git calls alone. Nothing is written to a file. */
async function setUpGit(cwd: string, token: string | undefined): Promise<void> {
  const env = cleanEnv(process.env);
  const login = token && Buffer.from(`x-access-token:${token}`).toString('base64');
  const hasIdentity = (await tryGit(['config', 'user.email'], { cwd, env })).code === 0;
  const settings = {
    ...(!hasIdentity && {
      'user.name': 'github-actions[bot]',
      'user.email': '41898282+github-actions[bot]@users.noreply.github.com',
    }),
    ...(login && {
      [`http.${env.GITHUB_SERVER_URL}/.extraheader`]: `Authorization: Basic ${login}`,
      'core.hooksPath': devNull,
    }),
  };
  Object.assign(process.env, withSettings(env, settings));
}

function summarise(markdown: string): void {
  append('GITHUB_STEP_SUMMARY', `${firstBytes(markdown, MOST_SUMMARY_BYTES)}\n`);
}

function append(variable: string, text: string): void {
  const file = process.env[variable];
  if (file) appendFileSync(file, text);
}
