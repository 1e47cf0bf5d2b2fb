import { Option, Command as PlainCommand } from 'commander';

/** A command whose help ends with examples. A test parses each, and wants one for every command. */
export class Command extends PlainCommand {
  readonly exampleLines: string[] = [];

  override createCommand(name?: string): Command {
    return new Command(name);
  }

  addOptions(options: readonly Option[]): this {
    for (const option of options) this.addOption(option);
    return this;
  }

  /** The goal may be named by an argument or by `--goal`. */
  takesGoal(): this {
    return this.argument('[goal]', GOAL).addOption(goalFlag());
  }

  examples(...lines: string[]): this {
    this.exampleLines.push(...lines);
    return this.addHelpText('after', `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`);
  }
}

const FLAG = /^--?[\w-]+(?:=|$)/;

/** Lets a command's text begin with a dash, as a Markdown list does. A mistyped flag is still refused. */
export function takingProse<Given extends Command>(command: Given): Given {
  const parseOptions = command.parseOptions.bind(command);
  command.parseOptions = (args) => {
    const { operands, unknown } = parseOptions(args);
    if (unknown.some((word) => FLAG.test(word))) return { operands, unknown };
    return { operands: [...operands, ...unknown], unknown: [] };
  };
  return command;
}

export const collect = (value: string, earlier: string[] = []) => [...earlier, value];
export const GOAL = 'a goal file, a plan, or the id of a goal that has run (default: the latest)';
export const goalFlag = () => new Option('--goal <id>', GOAL);
/** How a plan is read: see `PlanFlags`. */
export const planFlags = () => [
  new Option('--gate <command>', 'a command that must pass for every landing (repeatable)').argParser(collect),
  new Option('--tag <name>', 'which plan of a Task Master file'),
  new Option('--include <kinds>', "also do a plan's optional, deferred or cancelled items").argParser(collect),
  new Option('--any-order', 'keep to dependencies only, and not to mere position'),
];
/** Who works: see `agentsOf`. `about` says what the agent is for. */
export const agentFlags = (about: string) => [
  new Option('--agent <name>', about).conflicts('agentCommand'),
  new Option('--agent-command <command>', 'any shell command as that agent; it gets the prompt on stdin'),
  new Option('--model <id>', "that agent's model"),
];

/** See `IssueFlags`. */
export const issueFlags = () => [
  new Option(
    '--issues <which>',
    "GitHub's open issues as the tasks: a label, milestone:TITLE, or numbers such as 12,15",
  ),
  new Option('--trust <logins>', 'also take the text of these people, who have no write access').argParser(collect),
];
export const portFlag = () => new Option('--port <n>', "the dashboard's port (default: any free one)");
