import { readFileSync, statSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { passed, unmet } from '../engine/results.ts';
import { isWithin } from '../files/globs.ts';
import { anyText, path } from '../parsing/fields.ts';
import { decodeLoosely } from '../parsing/read-text.ts';
import { about, convert, mapping, optional } from '../parsing/shapes.ts';
import { conditionType, locate } from './condition.ts';

const MOST_BYTES = 64 << 20;
const MATCH_TIMEOUT_MS = 5000;

const pattern = convert(anyText, (value, refuse) => {
  try {
    new RegExp(value, 'm');
    return value || refuse('must not be empty');
  } catch (error) {
    return refuse(`is not a JavaScript regular expression (${(error as Error).message.split(': ').at(-1)})`);
  }
});

export const fileContains = conditionType({
  kind: 'file_contains',
  help: 'A file holds a text or matches a pattern.',
  schema: convert(
    mapping({
      path: about(path, 'The file.'),
      text: optional(anyText, 'Text that it must hold, exactly.'),
      pattern: optional(pattern, 'A JavaScript regular expression; ^ and $ match at each line.'),
    }),
    ({ path, text, pattern }, refuse): { path: string; text: string } | { path: string; pattern: string } => {
      if (text && !pattern) return { path, text };
      return pattern && !text ? { path, pattern } : refuse('needs either "text" or "pattern"');
    },
  ),
  describe: (condition) =>
    `${condition.path} ${'text' in condition ? JSON.stringify(condition.text) : `/${condition.pattern}/`}`,
  async check(condition, { folder }) {
    const { path } = condition;
    const file = locate(folder, path);
    if (typeof file !== 'string') return file;
    const stats = statSync(file);
    if (!stats.isFile()) return unmet(`${path} is not a file.`);
    if (stats.size > MOST_BYTES) return unmet(`${path} is larger than 64 MB. Check it with command_passes.`);
    const content = decodeLoosely(readFileSync(file)).replaceAll('\r\n', '\n');

    if ('text' in condition) {
      return content.includes(condition.text.replaceAll('\r\n', '\n'))
        ? passed
        : unmet(`${path} does not contain ${JSON.stringify(condition.text)}.`);
    }
    const { pattern } = condition;
    try {
      // Only a script with a time-out can interrupt a pattern that backtracks for ever.
      const found: unknown = runInNewContext(
        'new RegExp(pattern, "m").test(content)',
        { pattern, content },
        { timeout: MATCH_TIMEOUT_MS },
      );
      return found ? passed : unmet(`Nothing in ${path} matches /${pattern}/.`);
    } catch {
      return unmet(`Matching /${pattern}/ against ${path} took too long.`);
    }
  },
  isTouchedBy: ({ path }, changed) => isWithin(path, changed),
});
