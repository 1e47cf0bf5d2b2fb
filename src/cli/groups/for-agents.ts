import { type Command, collect, takingProse } from '../command.ts';

export function declareForAgents(program: Command): void {
  program.commandsGroup('For agents and their hosts:');

  program
    .command('check')
    .summary("run the task's conditions and the gates now")
    .description("for an agent: run its task's conditions and the gates now; records nothing")
    .option('--task <id>', 'in a chat with several tasks at hand, only this one')
    .examples('tillgreen check')
    .action(async (flags) => (await import('../for-agents.ts')).check(flags));

  takingProse(program.command('ask'))
    .summary('park the task on a question to the user')
    .description('for an agent: park the task on a question to the user')
    .argument('<text...>', 'the question')
    .option('--option <text>', 'a possible answer (repeatable)', collect)
    .option('--recommend <text>', 'the answer that you would choose')
    .option('--task <id>', 'in a chat with several tasks at hand, the one that it is about')
    .examples('tillgreen ask "Which delimiter?" --option comma --option tab --recommend comma')
    .action(async (words, flags) => (await import('../for-agents.ts')).ask(words.join(' '), flags));

  const memory = program
    .command('memory')
    .description('notes that prompts carry: shared, or private to a task')
    .examples('tillgreen memory list', 'tillgreen memory write db.md "Migrations run with npm run migrate" --shared');
  const onNotes = (name: string, description: string, shared = 'only the shared notes') =>
    memory
      .command(name)
      .description(description)
      .option('--shared', shared)
      .option('--task <id>', 'the task whose private notes are meant (default: the one at hand)')
      .option('--goal <id>', "that task's goal (default: the latest)");
  onNotes('list', 'show the notes')
    .option('--json', 'print JSON')
    .examples('tillgreen memory list --shared')
    .action(async (flags) => (await import('../for-agents.ts')).list(flags));
  onNotes('read', 'print a note')
    .argument('<name>')
    .examples('tillgreen memory read db.md')
    .action(async (name, flags) => (await import('../for-agents.ts')).read(name, flags));
  takingProse(onNotes('write', 'add to a note, or begin it', 'for every task, also of later goals'))
    .argument('<name>', 'a plain file name, such as db.md')
    .argument('[text...]', 'by default, or with -, stdin')
    .option('--replace', 'replace all of the note')
    .examples(
      'tillgreen memory write db.md "Migrations run with npm run migrate" --shared',
      'tillgreen memory write db.md --replace < notes.md',
    )
    .action(async (name, words, flags) => (await import('../for-agents.ts')).write(name, words, flags));
  onNotes('search', 'find notes, best first')
    .argument('<words...>')
    .option('--json', 'print JSON')
    .examples('tillgreen memory search migrations')
    .action(async (words, flags) => (await import('../for-agents.ts')).search(words.join(' '), flags));

  program
    .command('mcp')
    .summary('serve these commands as MCP tools on stdio')
    .description('serve status, the current task, check, ask and memory over MCP on stdio; `init` registers it')
    .examples('tillgreen mcp')
    .action(async () => (await import('../mcp.ts')).mcp(program.version() ?? ''));

  program
    .command('hook')
    .summary("answer one event from a chat's host")
    .description("answer one event from a chat's host; `init` installs it")
    .examples('tillgreen hook < event.json')
    .action(async () => void (await import('../hook.ts')));

  program
    .command('orchestrate-stop', { hidden: true })
    .action(async () => (await import('../orchestrate-stop.ts')).orchestrateStop());
  program.command('hook-stop', { hidden: true }).action(async () => (await import('../start.ts')).hookStop());
}
