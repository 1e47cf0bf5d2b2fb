import { finding, type Linter } from '../source.ts';

/** Its default format: a file's absolute path, and under it one indented line for each finding. */
export const eslint: Linter = (output) => {
  const warningsFail = output.includes('ESLint found too many warnings');
  let file = '';
  return output.split('\n').flatMap((line) => {
    if (/^(?:\/|[A-Za-z]:\\)/.test(line)) file = line.trimEnd();
    const [, at, severity, rest = ''] = /^ +(\d+):\d+ +(error|warning) +(\S.*)$/.exec(line) ?? [];
    if (!file || !severity || (severity === 'warning' && !warningsFail)) return [];
    const [, text = rest.trimEnd(), rule] = /^(.*\S) {2,}([\w@/-]+)$/.exec(rest) ?? [];
    return finding(file, at, rule, text);
  });
};
