import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { portablePath, readIfThere, removeFolder } from '../../files/files.ts';
import { runProcess } from '../../process/run-process.ts';
import { locate } from '../condition.ts';
import type { ProbeResult, Setting } from '../probe/job.ts';
import { describeAbsence, describeAmbiguity, findTests, scriptsIn } from './find-tests.ts';
import { judgeReport } from './test-report.ts';
import { findTestRunner, programOf, type TestRunner } from './test-runner.ts';

/** Runs the test of the component `name`, and no other. */
export async function runTest(name: string, { folder, env, signal, onOutput }: Setting): Promise<ProbeResult> {
  const fails = (text = '') => ({ code: 1, text });
  const noRunner = (text: string) => ({ ...fails(text), cause: { type: 'no-test-runner' } as const });
  const files = (await findTests(folder, [name], env)).get(name) ?? [];
  const [path] = files;
  if (path === undefined) return fails(describeAbsence(name));
  if (files.length > 1)
    return fails(`${describeAmbiguity(name, files)} Only one may have that name, unless the goal gives a path.`);
  const file = locate(folder, path);
  if (typeof file !== 'string') return fails(file.output);

  const runner = findTestRunner(dirname(file));
  if (!runner) return noRunner(`No package.json above ${path} names Vitest or Jest.`);
  const program = programOf(runner);
  if (!program) return noRunner(`${runner.package} is not installed: no node_modules above ${path} has it.`);

  const scratch = mkdtempSync(join(tmpdir(), 'tillgreen-'));
  try {
    const report = join(scratch, 'report.json');
    const end = await runProcess({
      command: [process.execPath, program, ...argumentsFor(runner, file, report)],
      cwd: runner.folder,
      env: { ...env, ...runner.env },
      signal,
      onOutput,
    });
    if (end.how !== 'exited') return fails(end.how === 'missing' ? end.message : '');
    return judgeReport(readIfThere(report), end.code, file, path);
  } finally {
    await removeFolder(scratch);
  }
}

/** Coverage is off, since one file cannot meet a whole project's thresholds. */
function argumentsFor(runner: TestRunner, file: string, report: string): string[] {
  if (runner.name === 'jest') {
    const own = ['--ci', '--watchAll=false', '--coverage=false', '--json', `--outputFile=${report}`];
    // A plain argument would be a regular expression.
    return [...(runner.package === 'jest' ? [] : ['test']), ...runner.flags, ...own, '--runTestsByPath', file];
  }
  // Vitest runs every file whose path holds the argument, in any case, so the others are excluded by name.
  const path = portablePath(runner.folder, file);
  const excluded = scriptsIn(runner.folder)
    .filter((other) => other !== path && other.toLowerCase().includes(path.toLowerCase()))
    .map((other) => `--exclude=${other.replace(/[()[\]{}*?!+@|]/g, '\\$&')}`);
  const own = ['--coverage.enabled=false', '--reporter=default', '--reporter=json', `--outputFile.json=${report}`];
  return ['run', file.replaceAll('\\', '/'), ...runner.flags, ...own, ...excluded];
}
