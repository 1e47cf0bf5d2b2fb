import { Option } from 'commander';
import { agentFlags, type Command, GOAL, issueFlags, planFlags } from '../command.ts';

export function declarePlanning(program: Command): void {
  program.commandsGroup('Plan:');

  program
    .command('plan')
    .summary('have an agent draft a goal with real checks')
    .description('have an agent read the repository and draft a goal with real checks; runs none of them')
    .argument('<wish...>', 'what you want, in a sentence; or a document')
    .addOptions(agentFlags('the agent to use'))
    .option('--out <file>', 'where to save it (default: goals/<id>.yaml)')
    .examples('tillgreen plan "Export orders as CSV"', 'tillgreen plan docs/prd.md --agent codex --out goal.yaml')
    .action(async (words, flags) => (await import('../plan.ts')).plan(words.join(' '), flags));

  program
    .command('import')
    .description("print another tool's plan as a goal file")
    .argument('[plan]', "another tool's plan, or a checklist")
    .addOptions([...planFlags(), ...issueFlags()])
    .option('--take-checks', "make the plan's own verification commands checks, and not comments")
    .examples('tillgreen import specs/001-export/tasks.md --gate "npm test" > goal.yaml')
    .action(async (plan, flags) => (await import('../import.ts')).importPlan(plan, flags));

  program
    .command('validate')
    .summary("show a goal's graph and what is protected")
    .description('read a goal, and show its graph and what is protected; runs nothing')
    .argument('[goal]', GOAL)
    .addOptions([...planFlags(), ...issueFlags()])
    .option('--json', 'print JSON')
    .examples('tillgreen validate goal.yaml', 'tillgreen validate .taskmaster/tasks/tasks.json --tag master --json')
    .action(async (goal, flags) => (await import('../validate.ts')).validate(goal, flags));

  program
    .command('preflight')
    .summary('try set-up, gates and conditions before a night')
    .description('try set-up, gates and conditions, forecast the night, and say what would waste it; starts no agent')
    .argument('[goal]', GOAL)
    .addOptions(agentFlags('the agent that the run will use'))
    .option('--jobs <n>', 'how many tasks it will run at once')
    .option('--until <time>', 'it must end by then: 07:30, or 8h')
    .option('--allow-red', 'it will start though a gate fails')
    .addOptions([...planFlags(), ...issueFlags()])
    .examples('tillgreen preflight goal.yaml --agent claude --jobs 4')
    .action(async (goal, flags) => (await import('../preflight.ts')).preflight(goal, flags));

  program
    .command('think')
    .summary('ask a model one question about this folder')
    .description(
      'ask a model one question; it may read and search the current folder, and writes only lessons to the shared memory',
    )
    .argument('<text...>', 'the question')
    .addOption(
      new Option('--mode <mode>', 'system1 acts at once; system2 plans and reflects')
        .choices(['auto', 'system1', 'system2'])
        .default('auto'),
    )
    .option('--model <id>', 'the model (default: $OPENAI_MODEL or $ANTHROPIC_MODEL)')
    .option('--timeout <seconds>', 'for the whole answer (default: 30 in system1, 120 in system2)')
    .option('--json', 'print the answer with its steps as JSON')
    .examples(
      'tillgreen think "Where are dates parsed?"',
      'tillgreen think --mode system2 "Why does the export test fail?"',
    )
    .action(async (words, flags) => (await import('../think.ts')).think(words.join(' '), flags));
}
