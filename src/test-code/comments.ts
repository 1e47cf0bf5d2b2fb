// Tells a change to comments, docstrings and blank lines from a change to what the code does.
import { anyOf } from '../text/text.ts';
import type { Language } from './language.ts';
import { type Node, parse, withoutBomOrCr } from './syntax.ts';
import { languageOf } from './table.ts';

export interface FileVersions {
  path: string;
  before: string | null;
  after: string | null;
}

/** A comment that a compiler, a linter, a runner or the system acts on. */
const DIRECTIVE = anyOf([
  /^#!|^#.*\bcoding[:=]|^\/\/(?:go:|line |export |nolint|lint:)|^\/\/ \+(?:build|kubebuilder)|^\/\/\/\s*<(?:reference|amd)/,
  /^\W*@(?:ts-|jsx|flow\b|vite-ignore|(?:vitest|jest)-environment)|[#@]__(?:PURE|NO_SIDE_EFFECTS)__|^\W*(?:webpack[A-Z]\w+:|sourceMappingURL=)/,
  /^\W*(?:(?:eslint|oxlint|stylelint|tslint)[-:](?:disable|enable|env)|(?:biome|prettier|deno-lint)-ignore|(?:istanbul|c8|v8) ignore)/,
  /#\s*(?:noqa|nosec|(?:type|ruff|flake8|mypy|pyright|pylint|pragma|fmt|isort|cython):)|^# \/\/\/ script/,
  /^#\s*(?:shellcheck |rubocop:|frozen_string_literal:|typed:|syntax=|escape=|cloud-config|SBATCH|yamllint |hadolint )/,
  /^-->? ?(?:\+goose|\+migrate|migrate:|name:|statement-breakpoint|liquibase|changeset|rollback)|^\/\*[!+]|^\W*(?:NOLINT|NOSONAR|CHECKSTYLE|swiftlint:)/,
]);

const HASH = '#.*';
const SLASHES = '//.*';
const STARS = String.raw`/\*(?:(?!\*/)[^])*(?:\*/|$(?![^]))`;
const DASHES = '--.*';
const MARKUP = '<!--(?:(?!-->)[^])*(?:-->|$(?![^]))';
const wholeLines = (...comments: string[]) => new RegExp(String.raw`^[ \t]*(?:${comments.join('|')})[ \t]*$`, 'gm');

/** By the names of files, the comments that fill their lines. */
const WHOLE_LINES: readonly [files: RegExp, comments: RegExp][] = [
  [
    /\.(?:[cm]?[jt]sx?|go|rs|java|[ch]|[ch]pp|[ch]xx|cc|hh|mm?|cs|kts?|scala|swift|dart|groovy|gradle|proto|prisma|zig|sol|scss|less|jsonc|json5)$|(?:^|\/)(?:go\.mod|[jt]sconfig[^/]*\.json|Jenkinsfile)$/,
    wholeLines(SLASHES, STARS),
  ],
  [
    /\.(?:py[ix]?|(?:ba|z|k|fi)?sh|ps1|rb|rake|gemspec|p[lm]|[rR]|jl|exs?|nix|ya?ml|toml|cmake|mk|bzl|graphql|properties|conf|dockerfile)$|(?:^|\/)(?:(?:Docker|Container)file[^/]*|(?:Make|Gem|Rake|[Jj]ust)file|CMakeLists\.txt|requirements[^/]*\.txt|\.\w+ignore|\.gitattributes|\.env[^/]*)$/,
    wholeLines(HASH),
  ],
  [/\.(?:ini|cfg|editorconfig|npmrc)$/, wholeLines(HASH, ';.*')],
  [/\.(?:php|tf|hcl)$/, wholeLines(String.raw`#(?!\[).*`, SLASHES, STARS)],
  [/\.css$/, wholeLines(STARS)],
  [/\.(?:sql|lua|hs|elm)$/, wholeLines(DASHES, STARS)],
  [/\.(?:clj[sc]?|el|lisp|scm)$/, wholeLines(';.*')],
  [/\.(?:html?|xml|svg|csproj|vue|svelte|astro)$/, wholeLines(MARKUP, SLASHES, STARS)],
];

const QUOTED = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|${'`[^`\\n]*`'}`;
/** Roughly what may be a comment, or else, in the group, a string that only looks as if it held one. */
const ROUGH_PYTHON = new RegExp(
  String.raw`[ru]?(?:"""[^]*?"""|'''[^]*?''')|^[ \t]*(?:${QUOTED})[ \t]*$|${HASH}|(${QUOTED})`,
  'gm',
);
const ROUGH = new RegExp(String.raw`\{${STARS}\}|${SLASHES}|${STARS}|(${QUOTED})`, 'g');

/** Whether all of `files` are code, or new and empty, and differ in nothing but comments, docstrings and blank lines. */
export async function changesOnlyComments(files: readonly FileVersions[]): Promise<boolean> {
  const toParse: { path: string; language: Language; versions: string[] }[] = [];
  for (const { path, before, after } of files) {
    // A file with the same text has a new mode.
    if (after === null || before === after) return false;
    const versions = [before ?? '', after].map(withoutBomOrCr);
    const comments =
      WHOLE_LINES.find(([names]) => names.test(path))?.[1] ?? (/^#!.*sh\b/.test(after) ? wholeLines(HASH) : undefined);
    if (!comments) return false;
    const withoutLines = (code: string) =>
      filledLines(code.replace(comments, (comment) => (DIRECTIVE.test(comment.trim()) ? comment : '')));
    const roughly = (code: string) =>
      code.replace(path.endsWith('.py') ? ROUGH_PYTHON : ROUGH, '$1').replace(/\s/g, '');
    const language = languageOf(path);
    if (!agree(versions, withoutLines) && !(language && agree(versions, roughly))) return false;
    if (language) toParse.push({ path, language, versions });
  }
  for (const { path, language, versions } of toParse) {
    const read = await Promise.all(versions.map((code) => split(path, language, code)));
    if (!agree(read, ({ code }) => code)) return false;
    // With the same comments too, what differs is the layout, and laying code out anew is work.
    if (agree(read, ({ comments }) => comments) && !agree(versions, filledLines)) return false;
  }
  return files.length > 0;
}

const agree = <T>(versions: readonly T[], keyOf: (version: T) => string) => new Set(versions.map(keyOf)).size === 1;

const filledLines = (code: string) =>
  code
    .split('\n')
    .flatMap((line) => line.trimEnd() || [])
    .join('\n');

/** A file as what acts, whatever its layout, and what does not. */
async function split(path: string, language: Language, text: string): Promise<{ code: string; comments: string }> {
  const { root, comments } = await parse(language.grammar(path), text, language.mask);
  const docstrings: Node[] = [];
  const tokens = (node: Node): string => {
    const [first, second] = node.children;
    if (path.endsWith('.py') && node.type === 'expression_statement' && first?.type === 'string' && !second) {
      docstrings.push(node);
      return '';
    }
    if (node.type === 'jsx_expression' && second?.type === '}') return '';
    if (node.type === 'jsx_text') return node.text.trim();
    if (!first || /string|text_block/.test(node.type)) return node === root ? '' : JSON.stringify(node.text);
    const inner = node.children.map(tokens).join('');
    return inner && `(${inner})`;
  };
  const code = tokens(root);
  // A directive acts on its own line or on the next, so moving one changes something.
  const placed = ({ start, end, text: comment }: Node) =>
    comment + (text.slice(text.lastIndexOf('\n', start) + 1, start).trim() || /\S.*/.exec(text.slice(end))?.[0]);
  const acting = [
    ...comments.filter((comment) => DIRECTIVE.test(comment.text)).map(placed),
    ...codeInComments(path, text, comments),
    ...docstrings.flatMap((docstring) => docstring.text.match(/>>>.*(?:\n[ \t]*(?!"""|''')\S.*)*/g) ?? []),
  ];
  return { code: [code, ...acting].join('\n'), comments: [...comments, ...docstrings].map((one) => one.text).join() };
}

/** Rust's doctests, the output that a Go example expects, and the C that cgo compiles. */
function codeInComments(path: string, text: string, comments: readonly Node[]): string[] {
  if (path.endsWith('.go')) {
    if (/^import "C"/m.test(text)) return comments.map((comment) => comment.text);
    return (path.endsWith('_test.go') && text.match(/\/\/\s*(?:unordered )?output:.*(?:\n\s*\/\/.*)*/gi)) || [];
  }
  if (!path.endsWith('.rs')) return [];
  const docs = comments.flatMap((comment) => (/^\/(?:\/[/!]|\*[*!])/.test(comment.text) ? comment.text.trim() : []));
  return (docs.join('\n').match(/(```|~~~).*?\1/gs) ?? []).filter((block) => !/^...(?:text|ignore)\b/.test(block));
}
