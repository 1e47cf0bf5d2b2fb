// The commands by which a plan says that work is verified, as checks that a person may take. Nothing here runs one.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Goal } from '../../engine/goal.ts';
import { mask } from '../../secrets/mask.ts';
import { anyOf } from '../../text/text.ts';
import { sourceAt } from './source.ts';
import { readerFor } from './table.ts';

export interface Proposals {
  /** By task. */
  conditions: Map<string, string[]>;
  gates: string[];
  acceptance: string[];
}

/** Those for the tasks that are left, without what is a gate already. */
export function proposalsFor({ format, path, tag, tasks, gates: taken }: Goal, root: string): Proposals {
  const reader = readerFor({ format });
  const plan = path === null ? undefined : reader?.read(sourceAt(join(root, path), root, tag));
  const hasFolder = (folder: string) => existsSync(join(root, folder));
  const find = (text = '', known = taken) => commandsIn(text, hasFolder).filter((each) => !known.includes(each));
  const gates = find(plan?.checks?.gates);
  const left = new Set(tasks.flatMap(({ id, status, nature }) => (status || nature === 'manual' ? [] : id)));
  const conditions = (plan?.items ?? [])
    .filter(({ id }) => left.has(id))
    .map(
      ({ id, title, details = '', ownText }) =>
        [id, find(ownText ?? `${title}\n${details}`, [...taken, ...gates])] as const,
    );
  return {
    conditions: new Map(conditions.filter(([, commands]) => commands.length > 0)),
    gates,
    acceptance: find(plan?.checks?.acceptance, [...taken, ...gates]),
  };
}

/** Each command, after what it would be a check of. */
export function listOf({ conditions, gates, acceptance }: Proposals): string[] {
  const all: [string, string[]][] = [['gate', gates], ...conditions, ['acceptance', acceptance]];
  return all.flatMap(([owner, commands]) => commands.map((command) => `${owner}: ${command}`));
}

const script = /(?:test|lint|check|type-?check|build|verify|validate|vet|clippy|e2e|ci|compile|analyze)/.source;
const launcher =
  /^(?:\w+=\S* )*(?:(?:npx|bunx|(?:pnpm|yarn|bundle) exec|pnpm|yarn|(?:uv|poetry|pipenv) run|python3? -m) )*(?:[\w./]*\/)?/;

/** Programs that end by themselves, and whose exit code says whether all is well. */
const checker = anyOf([
  new RegExp(
    `^(?:(?:npm|pnpm|yarn|bun) )?(?:(?:--filter|-F|-w|--prefix|-C|--dir) \\S+ )*(?:run )?${script}[\\w:-]*(?: |$)(?<=^(?:npm|pnpm|yarn|bun) .*)`,
  ),
  new RegExp(
    `^(?:make|just|task|go|cargo|mix|deno|dotnet|swift|flutter|dart|zig|rake|composer|mvnw?|gradlew?) (?:-\\S+ )*[\\w:]*?${script}`,
  ),
  /^(?:pytest|unittest|jest|vitest|mocha|tsc|vue-tsc|eslint|mypy|pyright|rspec|rubocop|phpunit|phpstan|ctest|tox|bats|shellcheck)(?: |$)/,
  /^(?:node --test|playwright test|ruff check|biome (?:check|ci)|golangci-lint run|(?:ruff format|prettier|black|cargo fmt) .*--check)/,
  /^(?:test -[defsx] |grep -\w*q|node -e |python3? -c )/,
]);
const isChecker = (command: string) =>
  checker.test(command.replace(/^(?:\w+=\S* )*/, '')) || checker.test(command.replace(launcher, ''));

/** It would not end, would rewrite files, or is not finished. */
const unfit = /watch|--(?:fix|write|ui|headed|update\S*)\b|:(?:fix|ui|dev)\b| -u\b|(?:^| )\.\.\.(?: |$)|…|\{\{/;
const meantToFail =
  /\b(?:expect(?:ed)?|should|must|will)\b\W{0,6}(?:[\w`'-]+ ){0,4}?(?:fail|error|red\b)|\b(?:verify|confirm|see|watch)\b.{0,20}\b(?:fails?|red)\b/i;
const meantToPass = /\bpass|\bsucce|\bgreen\b|\b(?:no|0|zero|without) (?:\w+ )?(?:fail|error)/i;

/** The commands in a text that work as conditions. */
export function commandsIn(text: string, hasFolder: (path: string) => boolean): string[] {
  const lines = text
    .slice(0, 200_000)
    .split(/\r\n?|\n/)
    .filter((line) => line.trim() !== '' && line.length < 2000);
  const commands = new Set<string>();
  let fence: { mark: string; isRun: boolean; folder: string } | undefined;
  let isVerify = false;
  for (const [at, line] of lines.entries()) {
    const [, mark, language = ''] = /^\s*(`{3,}|~{3,})\s*(\w*)\s*$/.exec(line) ?? [];
    if (mark) {
      // Any other fence holds a file's contents.
      const isIntroduced = at === 0 || /\b(?:run|verif|validat|test|check)/i.test(lines[at - 1] ?? '');
      const isRun = /^(?:(?:ba|z)?sh|shell|console|)$/.test(language) && isIntroduced;
      if (!fence) fence = { mark, isRun, folder: '' };
      else if (!language && mark.startsWith(fence.mark)) fence = undefined;
      continue;
    }
    isVerify ||= !fence && line.includes('<verify>');
    const bare = line
      .replace(/<\/?(?:verify|automated)>/g, '')
      .replace(/^\s*(?:[-*$] )?(?:Run: )?/, '')
      .trim();
    const spans = Array.from(line.matchAll(/`([^`]+)`/g), ([, code = '']) => code);
    if (fence && /^cd [^&;]+$/.test(bare)) fence.folder += `${bare} && `;
    // Without marks, only a tag or `Run:` shows where a command ends.
    const isBare =
      /<automated>|^\s*Run: [^`]/.test(line) ||
      (isVerify &&
        !/ (?:passes|succeeds|shows|returns|exits|runs|compiles|completes|should|and|with|to|[-–—])(?: |$)/.test(bare));
    const written = fence
      ? fence.isRun
        ? [fence.folder + bare]
        : []
      : isBare && !bare.startsWith('`')
        ? [bare]
        : spans;
    if (line.includes('</verify>')) isVerify = false;
    if (written.length === 0 || isMeantToFail(lines, at)) continue;
    for (const each of written) commands.add(asCondition(each, hasFolder) ?? '');
  }
  commands.delete('');
  return [...commands];
}

/** By the line itself, or by the `Expected:` that follows it. */
function isMeantToFail(lines: string[], at: number): boolean {
  const next = lines.slice(at + 1, at + 5).find((line) => /^\W*(?:Expected|Run|Step)\b|^\s*(?:- \[|#)/i.test(line));
  const words = (/^\W*Expected/i.test(next ?? '') ? next : lines[at])?.replace(/`[^`]*`/g, 'it') ?? '';
  return meantToFail.test(words) && !meantToPass.test(words);
}

/** Without the author's own folder, and without a filter that would hide the exit code. */
function asCondition(written: string, hasFolder: (path: string) => boolean): string | undefined {
  const command = written
    .replaceAll('&amp;', '&')
    .replaceAll('&gt;', '>')
    .replace(/\s+#\s.*$/, '')
    .replace(/(?:\s*2>&1)?(?:\s*\|\s*(?:tail|head|tee|cat)\b[^|&;]*)*$/, '')
    .replace(/\s*&&\s*echo ["']?(?:ok|pass|found|exists|yes)[^|&;]*(?:\|\|\s*echo [^|&;]*)?$/i, '')
    .replace(/^cd (?:["']((?:[/~]|\w:)[^"']*)["']|((?:[/~]|\w:)\S*))\s*&&\s*/, (_, quoted, plain) => {
      const parts = String(quoted ?? plain)
        .split(/[\\/]/)
        .filter(Boolean);
      const inside = parts.map((_, at) => parts.slice(at).join('/')).find((path, at) => at > 2 && hasFolder(path));
      return inside && /^[\w./-]+$/.test(inside) ? `cd ${inside} && ` : '';
    })
    .trim();
  const unquoted = command.replace(/'[^']*'|"[^"$`]*"/g, 'x');
  const parts = unquoted.split(/\s*&&\s*/).filter((part) => !/^cd [\w./-]+$/.test(part));
  const leavesProject = /(?:^|[\s="'])(?:~|\w:[\\/]|\/(?:Users|home|mnt|tmp|root|var|opt|workspaces?)\b|\.\.\/)/.test(
    command,
  );
  const isPlain = (part: string) => !/[|;&<>$`()\\[\]]/.test(part) && !/(?:^|\s)\//.test(part) && !unfit.test(part);
  const isSound = parts.length > 0 && parts.every((part) => isPlain(part) && isChecker(part));
  return isSound && !leavesProject && !/\p{C}|[\u2028\u2029]/u.test(command) && mask(command) === command
    ? command
    : undefined;
}
