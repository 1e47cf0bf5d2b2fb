import { mkdirSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { chooseAgents } from '../agents/choose.ts';
import { oversee } from '../agents/oversee.ts';
import type { Activity, Agent, AgentEvent } from '../engine/agent.ts';
import { addBills, type Bill, billOf, emptyBill, priced } from '../engine/cost.ts';
import { agentName, type Goal } from '../engine/goal.ts';
import { Refusal } from '../errors.ts';
import { readIfThere } from '../files/files.ts';
import type { Worktree } from '../git/worktree.ts';
import { loadGoal } from '../goals/load-goal.ts';
import { Project } from '../journal/project.ts';
import { Memory } from '../memory/memory.ts';
import { recall } from '../memory/recall.ts';
import { cleanEnv } from '../process/environment.ts';
import { freePort } from '../process/free-port.ts';
import { supervised } from '../process/ledger.ts';
import { notesSection } from '../prompts/notes.ts';
import { DRAFT_FILE, EXAMPLE_DESCRIPTION, plannerPrompt } from '../prompts/planner.ts';
import { refuseUnchecked } from '../run/admit.ts';
import { mask } from '../secrets/mask.ts';
import { sections } from '../text/markdown.ts';
import type { Workspaces } from '../workspace/context.ts';
import { openWorkspaces, useWorkspaces } from '../workspace/context.ts';

const MOST_TURNS = 4;
const MOST_REPLY_LENGTH = 1 << 20;

export interface DraftOptions {
  root: string;
  /** What the user wants: a sentence, or a document's text. */
  wish: string;
  /** The agent, models, gates and time-outs to go by. Its tasks mean nothing. */
  settings: Goal;
  signal: AbortSignal;
  onActivity(activity: Activity): void;
  onProblems(problems: string): void;
}

export interface Draft {
  text: string;
  /** Undefined when the agent never got it right. */
  goal?: Goal;
  problems?: string;
  bill: Bill;
}

/** Has an agent read the repository, in a worktree that is thrown away, and write a goal. None of its commands is run. */
export async function draftGoal(options: DraftOptions): Promise<Draft> {
  const env = cleanEnv(process.env);
  // No goal can have this id, since ids hold no commas.
  const workspaces = await openWorkspaces(options.root, { ...options.settings, id: 'plan,', copy: [] }, env);
  const { goal: settings, agents } = chooseAgents(options.settings, options, env);
  const head = await workspaces.repo.commitOf('HEAD');
  if (!head)
    throw new Refusal('This repository has no commit yet, and the agent reads HEAD.', 'Commit the project first.');
  await workspaces.sandbox.admit();
  const { worktree } = workspaces.pool.slot(1);
  return useWorkspaces(workspaces, undefined, async () => {
    try {
      await worktree.create('');
      await worktree.checkOut(head);
      const reasons: string[] = [];
      for (const agent of settings.agents.flatMap((spec) => agents.get(agentName(spec)) ?? [])) {
        // A model's name means something to the first agent only.
        const own = reasons.length === 0 ? settings : { ...settings, model: undefined, models: undefined };
        const draft = await converse(agent, { ...workspaces, worktree, head }, { ...options, settings: own });
        if (typeof draft !== 'string') return draft;
        reasons.push(draft);
      }
      throw new Refusal(reasons.join('\n'), 'Try again, or choose another agent with --agent.');
    } finally {
      await worktree.remove();
    }
  });
}

interface Drafting extends Workspaces {
  worktree: Worktree;
  head: string;
}

/** Gives the draft, or why this agent cannot work. */
async function converse(agent: Agent, place: Drafting, options: DraftOptions): Promise<Draft | string> {
  const { root, wish, settings, signal } = options;
  const cwd = join(place.worktree.folder, place.repo.prefix);
  const promptFile = join(place.worktree.notes, 'prompt.md');
  const model = settings.model ?? settings.models?.deep ?? settings.models?.fast;
  mkdirSync(cwd, { recursive: true });
  let draft: Draft = { text: '', bill: emptyBill };

  for (let attempt = 1; attempt <= MOST_TURNS && !draft.goal; attempt++) {
    if (draft.problems) options.onProblems(draft.problems);
    const prompt = mask(
      sections(notesSection(recall(new Memory(new Project(root)), wish)), plannerPrompt(wish, settings.gates, draft)),
    );
    writeFileSync(promptFile, prompt);
    const env = {
      ...place.env,
      PWD: cwd,
      PORT: String(await freePort()),
      TILLGREEN_GOAL: 'plan',
      TILLGREEN_TASK: 'plan',
      TILLGREEN_ATTEMPT: String(attempt),
      TILLGREEN_ROLE: 'planner',
      TILLGREEN_MODEL: model ?? '',
      TILLGREEN_PROMPT_FILE: promptFile,
    };
    let reply = '';
    const emit = (event: AgentEvent) => {
      if (event.type === 'text' || event.type === 'output') reply = (reply + event.text).slice(-MOST_REPLY_LENGTH);
      options.onActivity({ ...event, worker: 1 });
    };
    const end = await supervised(place.pool.root.ledger, (marks) =>
      oversee(
        agent,
        {
          goal: 'plan',
          tasks: [],
          attempt,
          role: 'planner',
          model,
          prompt,
          cwd,
          env: { ...env, ...marks },
          signal,
          emit,
        },
        { timeoutMs: settings.timeoutMs, idleMs: settings.idleTimeoutMs },
      ),
    );
    signal.throwIfAborted();

    // If the file is as it was at the last turn, the correction may be in the reply.
    const written = await writtenDraft(place);
    const text = (written === draft.text ? undefined : written) ?? draftInReply(reply) ?? draft.text;
    if (text === '' && end.outcome !== 'finished')
      return `The agent ${agent.name} drafted nothing (${end.outcome}). ${end.message ?? ''}`.trim();
    const bill = addBills(
      draft.bill,
      billOf({ ...end, usage: priced(end.usage, settings.prices, [model, agent.name]) }),
    );
    draft = { text, bill, ...judge(text, join(place.worktree.notes, DRAFT_FILE), root) };
  }
  return draft;
}

/** The file that was asked for, or else another YAML file with tasks that the agent wrote instead. */
async function writtenDraft({ repo, worktree, head }: Drafting): Promise<string | undefined> {
  const changed = (await repo.changes(head, await worktree.capture([]))).filter(
    ({ path, after }) => after && /\.ya?ml$/.test(path),
  );
  const asked = repo.inRepository(DRAFT_FILE);
  const paths = changed.map(({ path }) => path).sort((a, b) => Number(b === asked) - Number(a === asked));
  return paths
    .map((path) => readIfThere(join(worktree.folder, path)))
    .find((text, at) => paths[at] === asked || /\btasks"?:/.test(text));
}

/** An agent that may not write, or would not, may have put the goal in its reply. */
function draftInReply(reply: string): string | undefined {
  const blocks = [...reply.matchAll(/^(`{3,})\w*\n([\s\S]*?\n)\1\s*$/gm)].map(([, , text = '']) => text);
  return [reply, ...blocks].findLast((text) => /^\s*"?tasks"?:/m.test(text));
}

function judge(text: string, file: string, root: string): Pick<Draft, 'goal' | 'problems'> {
  if (text.trim() === '') return { problems: `There is no ${DRAFT_FILE}.` };
  writeFileSync(file, text);
  try {
    const goal = loadGoal(file, { root });
    if (goal.format !== 'goal') return { problems: `${DRAFT_FILE} is not a goal file.` };
    if (goal.tasks.some(({ description }) => description?.includes(EXAMPLE_DESCRIPTION)))
      return { problems: `${DRAFT_FILE} copies the example of the format. Plan what the user wants.` };
    refuseUnchecked(goal);
    return { goal };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { problems: error.message.replaceAll(file, DRAFT_FILE).replaceAll(relative('.', file), DRAFT_FILE) };
  }
}
