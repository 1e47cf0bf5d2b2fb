import { realPath } from '../../files/files.ts';
import { parseObject } from '../../text/json.ts';
import { count, some } from '../../text/text.ts';
import type { ProbeResult } from '../probe/job.ts';

/** Of Jest's JSON report, which Vitest writes too. There is one for each file in each project. */
interface FileResult {
  name?: string;
  status?: string;
  message?: string;
  assertionResults?: { status?: string; fullName?: string }[];
}

/** Judges the test file at the real path `file`, called `shown`, by its runner's report and exit code. */
export function judgeReport(report: string, code: number, file: string, shown: string): ProbeResult {
  const fails = (text: string) => ({ code: 1, text });
  const all = parseObject<{ testResults?: FileResult[] }>(report)?.testResults;
  if (!Array.isArray(all)) return fails(`No test of ${shown} ran: the runner exited with ${code} and wrote no report.`);
  const own = all.filter(({ name }) => name !== undefined && realPath(name) === file);
  if (own.length === 0) return fails(`No test of ${shown} ran: the runner's settings leave that file out.`);

  const tests = own.flatMap(({ assertionResults = [] }) => assertionResults);
  const named = (wanted: string) =>
    tests.flatMap(({ status, fullName = '' }) => (status === wanted ? [fullName.trim()] : []));
  const [passed, failed] = [named('passed'), named('failed')];
  if (failed.length > 0)
    return fails(`${failed.length} of ${count(tests.length, 'test')} failed in ${shown}: ${some(failed, 10)}`);
  const broken = own.find(({ status }) => status === 'failed');
  if (broken)
    return fails(`${shown} failed outside its tests. ${broken.message?.trim().split('\n')[0] ?? ''}`.trimEnd());
  if (tests.length === 0) return fails(`${shown} has no test.`);
  if (passed.length === 0) return fails(`Every test in ${shown} is skipped.`);
  // Vitest counts an unhandled error against no file. A file that it ran only for its similar name is not ours.
  if (code !== 0 && !all.some(({ status }) => status === 'failed'))
    return fails(
      `The tests in ${shown} passed, but the runner exited with ${code}, as it does after an unhandled error.`,
    );
  return { code: 0, text: `${passed.length} of ${count(tests.length, 'test')} passed in ${shown}.` };
}
