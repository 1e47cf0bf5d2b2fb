import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Result, Runner } from '../source.ts';
import { readReport, watchReports } from './junit.ts';

export const maven: Runner = {
  watch({ command, cwd }) {
    if (!/\bmvn/.test(command) && !existsSync(join(cwd, 'pom.xml'))) return () => undefined;
    const list = watchReports(cwd, (module) =>
      ['surefire-reports', 'failsafe-reports'].map((name) => join(module, 'target', name)),
    );
    return (output) => {
      // Maven leaves old reports where they are, even those of deleted tests.
      const reports = list().filter(({ isNew }) => isNew);
      const results = [...reports.flatMap(readReport), ...brokenModules(output)];
      const foundNone = /^\[INFO\] (?:No tests to run\.|Tests are skipped\.|Tests run: 0,)/m.test(output);
      return reports.length + results.length > 0 || foundNone ? results : undefined;
    };
  },
};

function brokenModules(output: string): Result[] {
  const failures =
    /^\[ERROR\] Failed to execute goal \S+ .*?on project (\S+): (Compilation failure[\s\S]*?)-> \[Help/gm;
  return [...output.matchAll(failures)].map(([, module = '', message = '']) => ({
    status: 'broken',
    titles: [module],
    message: message.replace(/^\[ERROR\] ?/gm, ''),
  }));
}
