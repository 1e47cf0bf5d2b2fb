// Who works on a task and who reviews it, from the task, its goal and the flags.

import { type AgentSpec, agentName, type Task } from '../engine/goal.ts';
import type { GoalFile, Settings } from './schema.ts';

/** A model's name means something to one agent only, so a model goes when a flag replaces the agent that it was for. */
export function agentsOfTask(
  task: GoalFile['tasks'][number],
  settings: Settings,
  flags: { agents?: AgentSpec[]; model?: string },
): Pick<Task, 'agents' | 'model' | 'review' | 'reviewer'> {
  const [flagged] = flags.agents ?? [];
  const [written] = filled(task.agent) ?? settings.agent ?? [];
  const isReplaced = !!flagged && !!written && programOf(flagged) !== programOf(written);
  const agents = flagged ? undefined : filled(task.agent);
  const [own, goals] = [agents?.[0], settings.agent?.[0]];
  const takesModelFlag = flags.model !== undefined && (!own || !goals || agentName(own) === agentName(goals));
  const model = isReplaced || takesModelFlag ? undefined : task.model;

  const review = task.review ?? settings.review;
  if (!review) return { agents, model, review };
  const [ofTask, ofGoal] = [review, settings.review].map((each) => (typeof each === 'object' ? each : undefined));
  const reviewers = filled(ofTask?.agent) ?? filled(ofGoal?.agent);
  const named = ofTask?.model ?? (filled(ofTask?.agent) ? undefined : ofGoal?.model);
  const reviewer = { agents: reviewers, model: isReplaced && !reviewers ? undefined : named };
  return { agents, model, review: true, reviewer: reviewer.agents || reviewer.model ? reviewer : undefined };
}

const filled = (list: AgentSpec[] | undefined) => (list?.length ? list : undefined);
const programOf = (spec: AgentSpec) => ('name' in spec ? spec.name : spec.command);
