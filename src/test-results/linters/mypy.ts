import { finding, type Linter } from '../source.ts';

const ERROR = /^(\S.*?\.pyi?)(?::(\d+))?(?::\d+)*: error: (.*?)(?: {2}\[([\w-]+)\])?$/gm;

export const mypy: Linter = (output) =>
  [...output.matchAll(ERROR)].map(([, file = '', line, text = '', rule]) => finding(file, line, rule, text));
