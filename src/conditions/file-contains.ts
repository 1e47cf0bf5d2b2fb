import { readFileSync, statSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { isWithin } from '../files/globs.ts';
import { type ConditionType, failed, locate, passed } from './condition.ts';
import { decode } from './decode.ts';

const MOST_BYTES = 64 << 20;
const MATCH_TIMEOUT_MS = 5000;

export const fileContains: ConditionType<'file_contains'> = {
  async check(condition, { folder }) {
    const { path } = condition;
    const file = locate(folder, path);
    if (typeof file !== 'string') return file;
    const stats = statSync(file);
    if (!stats.isFile()) return failed(`${path} is not a file.`);
    if (stats.size > MOST_BYTES) return failed(`${path} is larger than 64 MB. Check it with command_passes.`);
    const content = decode(readFileSync(file));

    if ('text' in condition) {
      return content.includes(condition.text.replaceAll('\r\n', '\n'))
        ? passed
        : failed(`${path} does not contain ${JSON.stringify(condition.text)}.`);
    }
    const { pattern } = condition;
    try {
      // Only a script with a time-out can interrupt a pattern that backtracks for ever.
      const found: unknown = runInNewContext(
        'new RegExp(pattern, "m").test(content)',
        { pattern, content },
        { timeout: MATCH_TIMEOUT_MS },
      );
      return found ? passed : failed(`Nothing in ${path} matches /${pattern}/.`);
    } catch {
      return failed(`Matching /${pattern}/ against ${path} took too long.`);
    }
  },
  isTouchedBy: ({ path }, changed) => isWithin(path, changed),
};
