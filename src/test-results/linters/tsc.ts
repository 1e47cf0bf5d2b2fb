import { finding, type Linter } from '../source.ts';

/** `file(3,7): error`, or `file:3:7 - error` with --pretty. An error in the settings may name no file. */
const ERROR = /^(?:(\S.*?)(?:\((\d+),\d+\):|:(\d+):\d+ -) )?error (TS\d+): (.*)((?:\n {2,}\S.*)*)/gm;

export const tsc: Linter = (output) =>
  [...output.matchAll(ERROR)].map(([, file = '', line, prettyLine, rule, text = '', details = '']) => {
    const found = finding(file, line ?? prettyLine, rule, text);
    return { ...found, message: found.message + details };
  });
