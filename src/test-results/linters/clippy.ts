import { finding, type Linter, type Result } from '../source.ts';

/** A heading, the place, and the lines that explain it. The compiler's own errors have the same form. */
const ERROR = /^error(?:\[(E\d+)\])?: (.*)\n +--> (.+\.rs):(\d+):(\d+)((?:\n(?!error|warning).+)*)/gm;
const SHORT = /^(\S.*\.rs):(\d+):\d+: error(?:\[(E\d+)\])?: (.*)$/gm;

export const clippy: Linter = (printed) => {
  // A doctest that does not compile is a failing test already.
  const output = printed.replace(/^---- .+ stdout ----\n[\s\S]*?^failures:$/gm, '');
  // With --all-targets a file is compiled twice, and may be reported twice.
  const found = new Map<string, Result>();
  for (const [, code, text = '', file = '', line, column, details = ''] of output.matchAll(ERROR)) {
    // The note that names a lint comes only with its first finding, but the link comes with each.
    const one = finding(file, line, code ?? /index\.html#(\w+)/.exec(details)?.[1], text);
    found.set(`${file}:${line}:${column}:${text}`, { ...one, message: one.message + details.replace(/\n += .*/g, '') });
  }
  for (const [whole, file = '', line, code, text = ''] of output.matchAll(SHORT))
    found.set(whole, finding(file, line, code, text));
  return [...found.values()];
};
