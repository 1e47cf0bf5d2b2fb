import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readIfThere } from '../../files/files.ts';
import type { Result, Runner } from '../source.ts';
import { classesOf, readReport, watchReports } from './junit.ts';

export const maven: Runner = {
  narrow({ cwd, env: { MAVEN_OPTS = '' } }, only) {
    const classes = classesOf(cwd, only);
    const pom = readIfThere(join(cwd, 'pom.xml'));
    // A class that is asked for by name runs whatever the includes say: in every execution, and also if it is Failsafe's.
    const isSurefires = classes.every(
      (name) => /^Test|(?:Tests?|TestCase)$/.test(name ?? '') && !/IT(?:Case)?$/.test(name ?? ''),
    );
    const hasExecutions = /surefire-plugin(?:(?!<\/plugin>)[\s\S])*<execution>/.test(pom);
    if (pom === '' || !isSurefires || hasExecutions || MAVEN_OPTS.includes('-Dtest=')) return undefined;
    const tests = classes.flatMap((name) => [name, `${name}$*`]).join();
    // Other modules have none of them.
    return {
      MAVEN_OPTS: `${MAVEN_OPTS} -Dtest=${tests} -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false`,
    };
  },
  watch({ command, cwd }) {
    if (!/\bmvn/.test(command) && !existsSync(join(cwd, 'pom.xml'))) return () => undefined;
    const list = watchReports(cwd, (module) =>
      ['surefire-reports', 'failsafe-reports'].map((name) => join(module, 'target', name)),
    );
    return (output) => {
      // Maven leaves old reports where they are, even those of deleted tests.
      const reports = list().filter(({ isNew }) => isNew);
      const results = [...reports.flatMap(readReport), ...brokenModules(output)];
      return reports.length + results.length > 0 || foundNone(command, cwd, output) ? results : undefined;
    };
  },
};

/** Whether a command that wrote no report was meant to run tests. One that only builds need not. */
function foundNone(command: string, cwd: string, output: string): boolean {
  const asksForTests = /\bmvn[^;&|\n]*\s(?:test|verify|integration-test)(?!\S)/.test(command);
  const onlyBuilds = !asksForTests || /^(?!.*\stest(?!\S)).*-D(?:skipTests|maven\.test\.skip)\b/.test(command);
  if ((/\bmvn/.test(command) && onlyBuilds) || /Tests run: [1-9]/.test(output)) return false;
  if (/^\[INFO\] (?:No tests to run\.|Tests are skipped\.|Tests run: 0,)/m.test(output)) return true;
  // With -q, or with a filter that matches nothing, it does not say so.
  const mayReportElsewhere = /reportsDirectory|disableXmlReport|<directory>(?!\S*src)|scalatest/;
  const isSurefireRun = asksForTests || /^\[INFO\] --- \S*surefire\S*:test /m.test(output);
  const pom = readIfThere(join(cwd, 'pom.xml'));
  return isSurefireRun && pom !== '' && !mayReportElsewhere.test(pom);
}

function brokenModules(output: string): Result[] {
  const failures =
    /^\[ERROR\] Failed to execute goal \S+ .*?on project (\S+): (Compilation failure[\s\S]*?)-> \[Help/gm;
  return [...output.matchAll(failures)].map(([, module = '', message = '']) => ({
    status: 'broken',
    titles: [module],
    message: message.replace(/^\[ERROR\] ?/gm, ''),
  }));
}
