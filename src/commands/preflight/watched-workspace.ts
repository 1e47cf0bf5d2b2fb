import { nameOf } from '../../conditions/command.ts';
import { watchCoreUse } from '../../process/core-use.ts';
import { Workspace } from '../../workspace/workspace.ts';

/** Notes how many cores each command wants. */
export class WatchedWorkspace extends Workspace {
  readonly #looks: { command: string; cores: number }[] = [];

  override async execute(...[what, env, options]: Parameters<Workspace['execute']>) {
    let stop = () => {};
    const onStart = (pid: number) => {
      options?.onStart?.(pid);
      stop();
      stop = watchCoreUse(pid, (cores) => this.#looks.push({ command: nameOf(what.command), cores }));
    };
    return super.execute(what, env, { ...options, onStart }).finally(() => stop());
  }

  /** On average while they ran. One that ends before the first look counts for none. */
  coresFor(commands: readonly string[]): number {
    const looks = this.#looks.filter(({ command }) => commands.includes(command));
    return looks.reduce((sum, { cores }) => sum + cores, 0) / Math.max(1, looks.length);
  }
}
