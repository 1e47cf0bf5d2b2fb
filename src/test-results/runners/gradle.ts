import { existsSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { listIfThere, readIfThere } from '../../files/files.ts';
import type { Result, Runner } from '../source.ts';
import { classesOf, type Report, readReport, watchReports } from './junit.ts';

const MANIFESTS = ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'];
/** The program, where a command begins with it or has it after `&&` or `;`. */
const PROGRAM = /(?<=^|&&|;)\s*(?:[\w./-]*\/)?gradlew?(?=\s)/g;

export const gradle: Runner = {
  narrowCommand({ command, cwd, folder }, only) {
    const classes = classesOf(cwd, only);
    // Gradle takes only a pattern that begins with a capital for a simple name.
    if (!classes.every((name) => /^[A-Z]/.test(name ?? '')) || /--tests|['`]|-c\s/.test(command)) return undefined;
    const shorter = command.replace(PROGRAM, '$& --init-script "$$TILLGREEN_RESULTS/only.gradle"');
    if (shorter === command) return undefined;
    const patterns = classes.flatMap((name) => [`'${name}'`, `'${name}$*'`]);
    // This is what `--tests` sets, but for every task: the build's own filters still hold.
    const settings = `it.setTestNameIncludePatterns([${patterns}]); it.filter.failOnNoMatchingTests = false`;
    writeFileSync(join(folder, 'only.gradle'), `allprojects { tasks.withType(Test).configureEach { ${settings} } }\n`);
    return shorter;
  },
  watch({ command, cwd }) {
    if (!/\bgradle/.test(command) && !MANIFESTS.some((name) => existsSync(join(cwd, name)))) return () => undefined;
    const list = watchReports(cwd, (module) => listIfThere(join(module, 'build', 'test-results')).sort());
    return (output) => {
      const all = list();
      // With -q it names no task, so an old report may be up to date or may be stale.
      if (!/^> Task :/m.test(output) && all.some(({ isNew }) => !isNew)) return undefined;
      const reports = all.filter((report) => report.isNew || isUpToDate(report, output));
      const results = [...reports.flatMap(readReport), ...brokenModules(output)];
      return reports.length + results.length > 0 || foundNone(command, cwd, output) ? results : undefined;
    };
  },
};

/** Whether a command that left no report was meant to run tests. One that only builds need not. */
function foundNone(command: string, cwd: string, output: string): boolean {
  const asksForTests = /\bgradle[^;&|\n]*(?<!-x|--exclude-task)\s(?:\S*:)?test(?!\S)/.test(command);
  if (/\bgradle/.test(command) && !asksForTests && !/\scheck(?!\S)/.test(command)) return false;
  const outcomes = [...output.matchAll(/^> Task \S*:test(?: (\S+))?$/gm)].map(([, outcome]) => outcome);
  if (outcomes.length > 0 && outcomes.every((outcome) => outcome === 'NO-SOURCE' || outcome === 'SKIPPED')) return true;
  // With -q, or with a filter that matches nothing, it does not say so.
  const build = MANIFESTS.map((name) => readIfThere(join(cwd, name))).join('');
  const mayReportElsewhere = /junitXml|testResultsDir|buildDir(?:ectory)?\s*(?:=|\.set)/.test(build);
  const isSpared = outcomes.some((outcome) => outcome === 'UP-TO-DATE' || outcome === 'FROM-CACHE');
  return asksForTests && build !== '' && !mayReportElsewhere && !isSpared;
}

/** Gradle does not run a task again while its inputs are the same, and its old reports then hold. */
function isUpToDate({ file, module }: Report, output: string): boolean {
  const isRoot = MANIFESTS.some((name) => name.startsWith('settings') && existsSync(join(module, name)));
  const isAlone = !MANIFESTS.some((name) => existsSync(join(dirname(module), name)));
  return [...output.matchAll(/^> Task (?:\S*:(\S+))?:([^\s:]+) (?:UP-TO-DATE|FROM-CACHE)$/gm)].some(
    ([, project, task]) =>
      task === basename(dirname(file)) && (project ? project.endsWith(basename(module)) : isRoot || isAlone),
  );
}

function brokenModules(output: string): Result[] {
  const message = output.match(/^(?:\S.*: error: |e: ).*$/gm)?.join('\n');
  const tasks = [...output.matchAll(/^> Task (\S*:compile\w+) FAILED$/gm)];
  return tasks.map(([, task = '']) => ({ status: 'broken', titles: [task], message }));
}
