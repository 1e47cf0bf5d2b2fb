import { hookSettings, stopHookLimits } from '../../hosts/hook-limits.ts';
import { isTaskSolverHook } from '../../install/hook-entries.ts';
import type { Host } from '../../install/host.ts';
import { cursor } from '../../install/hosts/cursor.ts';
import { hostsInUse } from '../../install/hosts/table.ts';
import { HOW_TO_INSTALL, NOT_FOUND } from '../../install/install.ts';
import { findsUs } from '../../install/launch.ts';
import { readSettings } from '../../install/settings.ts';
import type { Env } from '../../process/environment.ts';
import { type Finding, fine, note, problem, warning } from './finding.ts';

/** `stopSeconds` is what the project's checks call for. */
export function checkHooks(root: string, env: Env, stopSeconds: number): Finding[] {
  const findings = hostsInUse(root, env).flatMap((host) => checkHost(host, root, env, stopSeconds));
  return findings.length > 0 ? findings : [note('None is installed; only chats need them.', 'Run `tillgreen init`.')];
}

function checkHost(host: Host, root: string, env: Env, stopSeconds: number): Finding[] {
  const { name, title, events, trustStep } = host;
  const { file, entries, ours, faults, unreadable } = readSettings(root, host);
  if (unreadable) return [problem(unreadable.message, unreadable.hint)];
  const init = `Run \`tillgreen init --host ${name}\`.`;
  const findings: Finding[] = [];
  if (entries.some(({ command }) => isTaskSolverHook(command)))
    findings.push(warning(`${file} still calls TaskSolver's orchestrate-stop.js.`, init));
  if (ours.length === 0) return [...findings, note(`${title}: not installed.`, init)];

  findings.push(...faults.map((fault) => problem(fault)));
  const missing = events.filter((event) => !ours.some((entry) => entry.event === event));
  if (missing.length > 0) {
    const level = missing.includes(hookSettings[name].stop) ? problem : warning;
    findings.push(level(`${file} has no hook of ours for ${missing.join(', ')}.`, init));
  }
  if (new Set(ours.map(({ event }) => event)).size < ours.length)
    findings.push(warning(`${file} calls our hook twice for one event.`, init));

  const commands = [...new Set(ours.map(({ command }) => command))];
  for (const command of commands) {
    const found = findsUs(command, root, env);
    if (found === false) findings.push(problem(`${title}: ${NOT_FOUND}`, HOW_TO_INSTALL));
    if (found === undefined)
      findings.push(warning(`${file} has \`${command}\`, which init did not write, and was not checked.`, init));
  }
  const cursors = name === 'claude' ? readSettings(root, cursor).ours : [];
  if (cursors.some(({ command }) => !commands.includes(command)))
    findings.push(warning(`Cursor runs the hooks in ${file} as well as its own, because their commands differ.`, init));

  const limits = stopHookLimits(root, name);
  if (limits && limits.timeoutSeconds < stopSeconds) {
    const text = `${title} ends the loop when checks take over ${limits.timeoutSeconds} s; they should have ${stopSeconds} s.`;
    findings.push(warning(text, init));
  }
  if (typeof limits?.loopLimit === 'number')
    findings.push(warning(`${title} ends the loop after ${limits.loopLimit} rounds (loop_limit).`, init));

  if (findings.length === 0)
    findings.push(fine(`${title}: installed in ${file}, with ${limits?.timeoutSeconds} s for checks.`));
  return trustStep ? [...findings, note(trustStep)] : findings;
}
