import { Argument } from 'commander';
import { ownManifest } from '../packages/manifest.ts';
import { plainText } from '../text/plain-text.ts';
import { Command } from './command.ts';
import { declareFollowing } from './groups/following.ts';
import { declareForAgents } from './groups/for-agents.ts';
import { declarePlanning } from './groups/planning.ts';
import { declareReviewing } from './groups/reviewing.ts';
import { declareRunning } from './groups/running.ts';
import { declareSettingUp } from './groups/setting-up.ts';
import { declareSteering } from './groups/steering.ts';

/** In the order of `--help`. */
const groups = [
  declareSettingUp,
  declarePlanning,
  declareRunning,
  declareSteering,
  declareFollowing,
  declareReviewing,
  declareForAgents,
  declareHelp,
];

/** The groups import a command's code only when it is called, so that `status` does not pay for the runner. */
export function createProgram(): Command {
  const program = new Command('tillgreen')
    .description("Drives coding agents through a plan until the plan's own checks pass.")
    .version(ownManifest().version)
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .configureOutput({ outputError: (text, write) => write(plainText(text)) })
    .exitOverride()
    .showHelpAfterError('Add --help to see what is possible.')
    .examples(
      'tillgreen demo',
      'tillgreen run goal.yaml --jobs 4',
      'tillgreen run --task "Fix the date parser" --check "npm test"',
      'tillgreen help run',
    );
  for (const declare of groups) declare(program);
  return program;
}

function declareHelp(program: Command): void {
  program.commandsGroup('Help:').helpCommand('help [command]', "show a command's flags and examples");

  program
    .command('completion')
    .summary('print the script that makes Tab work in your shell')
    .description("print the script with which a shell's Tab completes commands, flags, goals, tasks and questions")
    .addArgument(new Argument('<shell>', 'your shell').choices(['bash', 'zsh', 'fish', 'powershell']))
    .examples(
      'tillgreen completion bash >> ~/.bashrc',
      'tillgreen completion zsh >> ~/.zshrc',
      'tillgreen completion fish > ~/.config/fish/completions/tillgreen.fish',
      'tillgreen completion powershell >> $PROFILE',
    )
    .action(async (shell) => (await import('./completion.ts')).completion(shell));

  program.command('complete', { hidden: true }).action(async () => (await import('./completion.ts')).complete(program));
}
