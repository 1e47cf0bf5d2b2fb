// Claude Code's layout, which Codex and Gemini share: each event has a list of groups, and each group a list of hooks.

import { isMapping, parseObject } from '../../text/json.ts';
import type { Mapping } from '../host.ts';

export function groupedEntry(_event: string, hook: Mapping): Mapping {
  return { hooks: [{ type: 'command', ...hook }] };
}

export function groupFaults({ hooks }: Mapping): string[] {
  return Object.entries(isMapping(hooks) ? hooks : {}).flatMap(([event, groups]) =>
    (Array.isArray(groups) && /^[A-Z]/.test(event) ? groups : []).flatMap((group: unknown, at) => {
      const fault = faultOf(group);
      return fault ? [`hooks.${event}[${at}] ${fault}.`] : [];
    }),
  );
}

function faultOf(group: unknown): string | undefined {
  if (!isMapping(group) || !Array.isArray(group.hooks)) return 'needs the form {"hooks": [{"type": …}]}';
  if (typeof (group.matcher ?? '') !== 'string') return 'needs text as its "matcher"';
  for (const hook of group.hooks) {
    if (!isMapping(hook) || typeof hook.type !== 'string') return 'has a hook that needs a "type"';
    if (hook.type === 'command' && typeof hook.command !== 'string') return 'has a hook that needs a "command"';
    if (typeof (hook.timeout ?? 1) !== 'number') return 'has a hook that needs a number as its "timeout"';
  }
  return undefined;
}

/** For a host that reads plain JSON only. */
export function commentFaults(text: string): string[] {
  return parseObject(text) ? [] : ['it has comments, which plain JSON does not allow. Take them out.'];
}
