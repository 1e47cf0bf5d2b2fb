// Finds the documentation of each item, and its examples, by the rules of rustdoc and of Python's doctest.
import type { Doc, DocReader } from './doctests.ts';
import { type Language, type Skip, skip } from './language.ts';
import { python } from './python.ts';
import { skipsWithin, type Test } from './read.ts';
import { rust } from './rust.ts';
import { field, type Node, parse, parts, shapes, unquoted, within } from './syntax.ts';

type Example = Pick<Test, 'head' | 'statements' | 'skips'>;

const leaf = (type: string, text: string): Node => ({
  type,
  field: null,
  named: true,
  start: 0,
  end: 0,
  text,
  children: [],
});

function docOf(
  path: string,
  language: Language,
  names: string[],
  examples: Example[],
  where: Pick<Doc, 'style' | 'spans'>,
): Doc {
  const name = names.at(-1) ?? 'doctest';
  const title = `doctest of ${names.join(language === rust ? '::' : '.') || 'the file'}`;
  const tests = examples.map((example): Test => {
    const nodes = [...example.head, ...example.statements];
    return { path, language, name, title, nodes, shape: shapes(nodes), ...example };
  });
  return { name, title, ...where, tests };
}

/** A prompt with its further lines, and then what it should print. */
const PROMPT = /^( *)>>>(?: .*)?(?:\n *\.\.\.(?: .*)?$)*(?:\n(?! *(?:$|>>>|```)).+)*/gm;

/** Later examples use the names that earlier ones made, so together they are one test. */
function pythonExamples(text: string): Example[] {
  const statements = [...text.replaceAll('\t', '        ').matchAll(PROMPT)].map(([lines, indent = '']) =>
    leaf('expected_output', lines.replace(new RegExp(`^ {0,${indent.length}}`, 'gm'), '').trim()),
  );
  const skips = statements.filter(({ text }) => /#\s*x?doctest:.*\+SKIP/.test(text)).map((one) => skip(one, true));
  return skips.length < statements.length ? [{ head: [], statements, skips }] : [];
}

export const docstrings: DocReader = {
  files: python.files,
  marks: ['>>>'],
  blank: '""""""',
  standIn: (source, name, nth) => `\n\ndef ${name}_${nth}():\n    ${source}\n`,
  async docsIn(path, code) {
    const docsUnder = (body: Node, names: string[], isFunction = false): Doc[] => {
      const [first] = parts(body);
      const [string, other] = first?.type === 'expression_statement' ? parts(first) : [];
      const own =
        string?.type === 'string' && !other
          ? [docOf(path, python, names, pythonExamples(unquoted(string)), { style: '', spans: [string] })]
          : [];
      // doctest does not look inside a function.
      if (isFunction) return own;
      const isDefinition = (node: Node) => /^(function|class)_definition$/.test(node.type);
      const inner = within(body, isDefinition)
        .filter(isDefinition)
        .flatMap((node) =>
          docsUnder(
            field(node, 'body') ?? leaf('', ''),
            [...names, field(node, 'name')?.text ?? ''],
            node.type === 'function_definition',
          ),
        );
      return [...own, ...inner];
    };
    return docsUnder((await parse('python', code)).root, []);
  },
};

const RUSTDOC_WORD =
  /^(?:rust|should_panic|no_run|compile_fail|test_harness|standalone_crate|edition\d+|E\d{4}|ignore-.+)$/;
/** With one of these, the example no longer has to run and pass. */
const WEAKENS = /^(?:no_run|compile_fail|should_panic|ignore-.+)$/;

/** The blocks of code in Markdown that rustdoc compiles. */
async function rustExamples(markdown: string): Promise<Example[]> {
  if (!/```|~~~| {4}|\t/.test(markdown)) return [];
  const { default: MarkdownIt } = await import('markdown-it');
  const examples: Example[] = [];
  for (const { type, info, content } of new MarkdownIt().parse(markdown, {})) {
    const words: string[] = info.replace(/\{.*\}/, '').match(/[^\s,]+/g) ?? [];
    const isRust = words.includes('rust') || RUSTDOC_WORD.test(words[0] ?? 'rust');
    if (!/^(fence|code_block)$/.test(type) || !isRust || words.includes('ignore') || words.includes('custom')) continue;
    // A line that begins with `#` is hidden from readers, and runs all the same.
    const { root } = await parse('rust', `fn main() {\n${content.replace(/^[ \t]*#(?: |$)/gm, '')}\n}`);
    const [main, ...rest] = parts(root);
    const head = words.filter((word) => word !== 'rust').map((word) => leaf('word', word));
    const skips: Skip[] = head.filter(({ text }) => WEAKENS.test(text)).map((word) => skip(word, true));
    const body = field(main, 'body');
    const statements = body ? [...parts(body), ...rest] : parts(root);
    examples.push({ head, statements, skips: [...skips, ...skipsWithin(statements, rust)] });
  }
  return examples;
}

const DOC_COMMENT = /^\/\/(?:!|\/(?!\/))|^\/\*(?:!|\*(?![*/]))/;
const DOC_ATTRIBUTE = /^#!?\[\s*(?:cfg_attr\s*\(.*?,\s*)?doc\s*=\s*(.*?)\s*\]$/s;
const isInner = ({ text }: Node) => /^(?:\/[/*]|#)!/.test(text);
const isAttribute = ({ type }: Node) => type.endsWith('attribute_item');

/** What a comment or an attribute adds to the documentation. */
function markdownOf({ text }: Node): string {
  if (text.startsWith('//')) return text.slice(3).trimEnd();
  if (text.startsWith('/*')) return text.slice(3, -2).replace(/^[ \t]*\*(?= |$)/gm, '');
  const [, raw, string = ''] = /^(r#*)?"(.*)"/s.exec(DOC_ATTRIBUTE.exec(text)?.[1] ?? '') ?? [];
  return raw ? string : string.replace(/\\(?:\n\s*|(.))/g, (_, letter = '') => (letter === 'n' ? '\n' : letter));
}

function unindented(text: string): string {
  const least = (text.match(/^ *(?=\S)/gm) ?? []).reduce((most, { length }) => Math.min(most, length), 99);
  return text.replace(new RegExp(`^ {0,${least}}`, 'gm'), '');
}

export const rustDocs: DocReader = {
  files: rust.files,
  marks: ['```', '~~~', '///    ', '//!    ', '/**', '/*!', 'doc =', 'doc='],
  blank: '',
  standIn: (source, name, nth) =>
    `\n#[cfg(doctest)]\nmod put_back_${nth} {\n${source.replace(/^(\s*)(?:\/([/*])|#)!/gm, (_, space, sign) => space + (sign ? `/${sign}${sign}` : '#'))}\npub fn ${/^\w+$/.test(name) ? name : 'item'}() {}\n}\n`,
  async docsIn(path, code) {
    const { root, comments } = await parse('rust', code);
    const nodes = within(root, isAttribute);
    const items = nodes.filter(
      (node) =>
        node.type === 'impl_item' ||
        (/_item$|_variant$|^field_declaration$|^macro_definition$/.test(node.type) && field(node, 'name')),
    );
    const nameOf = (item: Node) => (field(item, 'name') ?? field(item, 'type'))?.text ?? '';

    // One documentation goes on until there is code, or a change between inner and outer comments.
    const runs: { pieces: Node[]; end: number }[] = [];
    for (const node of [...comments, ...nodes.filter(isAttribute)].sort((a, b) => a.start - b.start)) {
      const isPiece = DOC_COMMENT.test(node.text) || DOC_ATTRIBUTE.test(node.text);
      const run = runs.at(-1);
      if (run && node.start < run.end) continue;
      const isNext = run && code.slice(run.end, node.start).trim() === '';
      if (isNext && !(isPiece && run.pieces.some((piece) => isInner(piece) !== isInner(node)))) {
        run.end = node.end;
        if (isPiece) run.pieces.push(node);
      } else if (isPiece) runs.push({ pieces: [node], end: node.end });
    }

    const docs: Doc[] = [];
    for (const { pieces, end } of runs) {
      const style = pieces.some(isInner) ? 'inner' : 'outer';
      const next = end + (/^\s*/.exec(code.slice(end, end + 1000))?.[0].length ?? 0);
      const at = style === 'inner' ? end - 1 : next;
      const names = items.filter((item) => item.start <= at && at < item.end).map(nameOf);
      const spans: Doc['spans'] = [];
      for (const { start, text } of pieces) {
        const [last, stop] = [spans.at(-1), start + text.trimEnd().length];
        if (last && code.slice(last.end, start).trim() === '') last.end = stop;
        else spans.push({ start, end: stop });
      }
      docs.push(
        docOf(path, rust, names, await rustExamples(unindented(pieces.map(markdownOf).join('\n'))), { style, spans }),
      );
    }
    return docs;
  },
};

/** A page that a crate includes as its documentation, or that Python's doctest is given. */
export const markdownExamples: DocReader = {
  files: /\.(?:md|rst|txt)$/,
  marks: ['>>>', '```', '~~~'],
  blank: '',
  standIn: (source) => `\n${source}`,
  async docsIn(path, code) {
    const prompts = pythonExamples(code);
    const examples = prompts.length > 0 ? prompts : await rustExamples(code);
    return [
      docOf(path, prompts.length > 0 ? python : rust, [], examples, {
        style: '',
        spans: [{ start: 0, end: code.length }],
      }),
    ];
  },
};
