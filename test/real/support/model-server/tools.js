/** The names of the tools that a request offers, in any wire format. */
export function offeredTools(body) {
  // With its default model, Codex lists them in an input item.
  const offered = body.tools ?? body.input?.find?.((item) => item.type === 'additional_tools')?.tools ?? [];
  return offered
    .flatMap((tool) => tool.functionDeclarations ?? tool.tools ?? tool)
    .map((tool) => tool.name ?? tool.function?.name ?? tool.type);
}

/** Turns a step into a call of whichever tool this agent has for it. */
export function toolCall(step, offered) {
  if (step.tool) return { name: step.tool, args: step.args ?? {}, raw: step.raw, namespace: step.namespace };
  if (step.shell) return pick(shellTools(step.shell), offered);
  if (!step.write) return undefined;
  const content = step.content ?? '';
  return pick(fileTools(step.write, content), offered) ?? pick(shellTools(writeCommand(step.write, content)), offered);
}

function pick(calls, offered) {
  const name = Object.keys(calls).find((candidate) => offered.includes(candidate));
  return name && { name, args: calls[name] };
}

const shellTools = (command) => ({
  Bash: { command, description: 'run' }, // Claude Code
  exec_command: { cmd: command }, // Codex
  exec: `text(await tools.exec_command(${JSON.stringify({ cmd: command })}))`, // Codex with its default model
  run_shell_command: { command, description: 'run' }, // Gemini CLI
  bash: { command, description: 'run' }, // opencode, Copilot CLI
});

/** Paths stay relative, because the worktree is not known in advance. An agent with no such tool uses its shell. */
const fileTools = (file, content) => ({
  Write: { file_path: file, content }, // Claude Code
  write_file: { file_path: file, content }, // Gemini CLI
  write: { filePath: file, content }, // opencode
  create: { path: file, file_text: content }, // Copilot CLI
});

function writeCommand(file, content) {
  const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  return `mkdir -p "$(dirname ${quote(file)})" && printf %s ${quote(content)} >${quote(file)}`;
}
