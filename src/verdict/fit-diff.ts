import { count, oneLine, some } from '../text/text.ts';

const MOST_NAMED = 50;

/**
 * A diff within `maxBytes`. The files share the room and the shortest come first, so that a long one cannot push a
 * short one out of sight, even where only the start is printed. If any is cut, the first line names it. So it does
 * those that are `unread`, and it ends with `whereWhole`.
 */
export function fitDiff(
  files: readonly { path: string; diff: string }[],
  unread: readonly string[],
  maxBytes: number,
  whereWhole: string,
): string {
  const bySize = files.map((file) => ({ ...file, size: Buffer.byteLength(file.diff) })).sort((a, b) => a.size - b.size);
  const cut: string[] = [];
  let left = maxBytes;
  const parts = bySize.map(({ path, diff, size }, at) => {
    const share = Math.floor(left / (bySize.length - at));
    left -= Math.min(size, share);
    if (size <= share) return diff;
    const start = Buffer.from(diff).subarray(0, share).toString();
    const kept = start.slice(0, start.lastIndexOf('\n') + 1);
    cut.push(path);
    return kept && `${kept}\\ ${count(diff.slice(kept.length).trimEnd().split('\n').length, 'more line')} left out.\n`;
  });
  const names = [...new Set([...cut, ...unread])].map(oneLine);
  if (names.length === 0) return parts.join('');
  return `\\ This leaves out some or all of ${some(names, MOST_NAMED)}. ${whereWhole}\n${parts.join('')}`;
}
