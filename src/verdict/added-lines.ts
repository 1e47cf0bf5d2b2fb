import type { Conflict } from '../engine/events.ts';
import type { CheckResult, Suppression } from '../engine/results.ts';
import { brokenRule } from '../engine/results.ts';
import { readablePatch } from '../git/readable-patch.ts';
import type { Repository } from '../git/repository.ts';
import { isFixture, isTest } from '../protection/patterns.ts';
import { exitsGreen } from '../protection/side-effects.ts';
import { anyOf, shorten } from '../text/text.ts';

const MOST_PATCH_BYTES = 16 << 20;
const MOST_SUPPRESSIONS = 500;

const SUPPRESSION = anyOf([
  /\b(?:describe|it|test|suite|context|t)(?:\.\w+)*\.(?:skip|only|skipIf|runIf|fixme|fails|failing)\b|\bthis\.skip\(/,
  /(?<![.\w])(?:xit|xtest|xdescribe|fdescribe|fit)\(\s*['"`]|\b(?:skip|only|todo):\s*true|[{,]\s*skip:\s*['"`]/,
  /@ts-(?:ignore|nocheck|expect-error)|(?:eslint|oxlint|stylelint|tslint)[-:]disable|(?:biome|prettier|deno-lint)-ignore|(?:istanbul|c8|v8) ignore/,
  /#\s*(?:(?:ruff:\s*|flake8:\s*)?noqa|mypy:\s*ignore|type:\s*ignore|pyright:\s*ignore|pylint:\s*disable|shellcheck disable)|pytest\.(?:mark\.)?(?:skip|xfail)|unittest\.(?:skip|expectedFailure)|\.skipTest\(/,
  /\/\/\s*nolint|\bt\.Skip(?:f|Now)?\(|#!?\[(?:ignore|allow)\b|@(?:Disabled|Ignore|SuppressWarnings)\b/,
]);
const MARKER = /^(?:<{7}|>{7}|\|{7})(?: |\r?$)|^={7}\r?$/;
/** Files that may quote conflict markers on purpose. */
const PROSE_OR_FIXTURE =
  /\.(?:md|mdx|rst|adoc|diff|patch|snap)$|(?:^|\/)(?:tests?|__tests__|spec|testdata|_*fixtures_*)\/|\.(?:test|spec)\./;

/** What the lines that a candidate adds give away: suppressions, and conflict markers. */
export async function readAddedLines(
  repo: Repository,
  { onto, candidate, conflict }: { onto: string; candidate: string; conflict?: Conflict },
): Promise<{ suppressions: Suppression[]; markers?: CheckResult }> {
  const suppressions: Suppression[] = [];
  const opened = new Set<string>();
  const marked: string[] = [];
  const patch =
    onto === candidate ? '' : await readablePatch(repo, onto, candidate, { context: 0, maxBytes: MOST_PATCH_BYTES });

  let [path, line, inHeader] = ['', 0, false];
  /** The lines that the current hunk takes out. One that comes back was only indented anew. */
  let removed = new Set<string>();
  for (const text of patch.split('\n')) {
    if (text.startsWith('diff --git ')) inHeader = true;
    else if (text.startsWith('@@ ')) [line, inHeader, removed] = [Number(/\+(\d+)/.exec(text)?.[1]), false, new Set()];
    else if (inHeader && text.startsWith('+++ ')) path = repo.inProject(text.replace(/^\+\+\+ "?b\/|"?\t?$/g, ''));
    else if (!inHeader && text.startsWith('-')) removed.add(text.slice(1).trim());
    else if (!inHeader && text.startsWith('+')) {
      const added = text.slice(1);
      const code = added.trim();
      if (!removed.delete(code) && suppresses(path, code.slice(0, 500)))
        suppressions.push({ path, line, text: shorten(code, 160) });
      if (added.startsWith('<<<<<<< ')) opened.add(path);
      if (added.startsWith('>>>>>>> ') && opened.has(path) && !PROSE_OR_FIXTURE.test(path)) marked.push(path);
      line++;
    }
  }

  // In a file that a resolver was given, any marker line counts, beyond those that the two sides already had.
  for (const file of conflict?.files ?? []) {
    const count = async (commit = '') =>
      ((await repo.read(`${commit}:${repo.inRepository(file)}`)) ?? '').split('\n').filter((text) => MARKER.test(text))
        .length;
    const [now, landed, own, shared] = await Promise.all([
      count(candidate),
      count(onto),
      count(conflict?.origin),
      count(`${conflict?.origin}~`),
    ]);
    if (now > Math.max(landed, own, landed + own - shared)) marked.push(file);
  }

  const output = `Conflict markers are left in: ${[...new Set(marked)].join(', ')}`;
  return {
    suppressions: suppressions.slice(0, MOST_SUPPRESSIONS),
    markers: marked.length > 0 ? brokenRule('markers', output) : undefined,
  };
}

function suppresses(path: string, code: string): boolean {
  // Protection lets a test exit if it seems to run as a program of its own, and an agent can make it seem so.
  return !path.endsWith('.md') && (SUPPRESSION.test(code) || (exitsGreen(code) && isTest(path) && !isFixture(path)));
}
