import { htmlReport, loadReport, markdownReport } from '../ui/report/report.ts';
import { findRun } from './find-run.ts';
import { print, printJson } from './terminal.ts';

export async function report(name: string | undefined, { format }: { format: 'md' | 'html' | 'json' }): Promise<void> {
  const { project, state } = await findRun(name);
  if (format === 'json') printJson(await loadReport(project, state.goal.id));
  else if (format === 'html') print(await htmlReport(project, state.goal.id));
  else print(await markdownReport(project, state.goal.id, process.cwd()));
}
