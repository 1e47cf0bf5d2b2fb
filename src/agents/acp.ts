import type { Agent } from '../engine/agent.ts';

/** Any shell command that speaks the Agent Client Protocol on stdio. The protocol's library is large, and loads on use. */
export function acpAgent(command: string, shell?: string): Agent {
  return { name: 'acp', run: async (turn) => (await import('./acp/turn.ts')).acpTurn({ command, shell }, turn) };
}
