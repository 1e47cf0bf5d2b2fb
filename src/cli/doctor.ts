import { diagnose } from '../commands/doctor.ts';
import { findProject } from '../journal/project.ts';
import { cleanEnv } from '../process/environment.ts';
import { count } from '../text/text.ts';
import { quoted, styleFor } from '../ui/terminal/style.ts';
import { exitCodes, print } from './terminal.ts';

const looks = {
  fine: ['green', '✓'],
  note: ['dim', '·'],
  warning: ['yellow', '!'],
  problem: ['red', '✗'],
} as const;

export async function doctor(): Promise<void> {
  const style = styleFor(process.stdout);
  const topics = await diagnose(findProject(process.cwd()), cleanEnv(process.env));
  for (const { title, findings } of topics) {
    print(style('bold', title));
    for (const { level, text, mend } of findings) {
      const [format, sign] = looks[level];
      print(`  ${style(format, sign)} ${quoted([text, mend].filter(Boolean).join('\n')).trimStart()}`);
    }
  }
  const total = (level: string) =>
    topics.flatMap(({ findings }) => findings).filter((one) => one.level === level).length;
  print(`\n${count(total('problem'), 'problem')}, ${count(total('warning'), 'warning')}.`);
  if (total('problem') > 0) process.exitCode = exitCodes.refused;
}
