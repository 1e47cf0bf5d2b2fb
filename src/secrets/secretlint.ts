// The build makes this a part of its own, which is loaded at its first call.

import { rules } from '@secretlint/secretlint-rule-preset-recommend';

/** As much of a rule as is used. secretlint's own runner is asynchronous, and a stream's mask cannot wait for it. */
interface Rule {
  meta: { id: string };
  create(context: object, options: object): { file?(source: object): unknown };
}

/** The first would let a comment silence the rest, and the second reads files. */
const LEFT_OUT = /-(?:filter-comments|gcp)$/;

let found: (readonly [number, number])[] = [];
const context = {
  createTranslator: () => () => '',
  report: ({ range }: { range: readonly [number, number] }) => found.push(range),
};
const scanners = (rules as readonly Rule[]).flatMap((rule) =>
  LEFT_OUT.test(rule.meta.id) ? [] : rule.create(context, {}),
);

/** The keys that secretlint finds in `content`. */
export default function scan(content: string): string[] {
  found = [];
  for (const scanner of scanners) scanner.file?.({ content, filePath: '.npmrc', ext: '' });
  // Some rules give the range of a key together with its label, or as long as the key but from the label's start.
  return found.map(
    ([start, end]) => /^(?:_authToken|secret_?access_?key)\W+(.+)/i.exec(content)?.[1] ?? content.slice(start, end),
  );
}
