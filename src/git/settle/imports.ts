import { isBlank, type ListKind } from './additions.ts';

interface Language {
  files: RegExp;
  /** Whole statements on one line. The group `names` holds what one binds, and `from` what formatters sort it by. */
  statements: RegExp[];
  /** The first line of a statement that lists one entry a line, and such an entry. */
  list?: { opens: RegExp; entry: RegExp };
}

const NAME_ENTRY = /^\s+(?<names>(?:type )?[\w$]+(?: as [\w$]+)?),$/;

const languages: readonly Language[] = [
  {
    files: /\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/,
    statements: [
      /^(?:import|export) (?<names>[\w$ ,*{}]+) from ['"](?<from>[^'"]+)['"];?$/,
      /^import ['"](?<from>[^'"]+)['"];?$/,
      /^export (?<names>(?:type )?\{[\w$ ,]+\});?$/,
      /^(?:const|var) (?<names>[\w$]+|\{[\w$ ,]+\}) = require\(['"](?<from>[^'"]+)['"]\);?$/,
    ],
    list: { opens: /^(?:(?:import|export)(?: type)?|module\.exports =) \{$/, entry: NAME_ENTRY },
  },
  {
    files: /\.pyi?$/,
    statements: [/^import (?<names>[\w., ]+)$/, /^from [\w.]+ import (?<names>[\w, ]+)$/],
    list: {
      opens: /^(?:from [\w.]+ import \(|__all__ = [[(])$/,
      entry: /^\s+["']?(?<names>\w+(?: as \w+)?)["']?,$/,
    },
  },
  {
    files: /\.rs$/,
    statements: [
      /^(?:pub(?:\([\w: ]+\))? )?(?:use|mod|extern crate) (?<from>(?:\w+::)*(?<names>[\w ]+|\*|\{[\w:, ]+\}));$/,
    ],
  },
  {
    files: /\.go$/,
    statements: [/^import (?:\w+ )?"(?<from>[^"]+)"$/],
    list: { opens: /^import \($/, entry: /^\s+(?:\w+ )?"(?<from>[^"]+)"$/ },
  },
  { files: /\.(?:java|kts?|scala)$/, statements: [/^import (?:static )?(?:\w+\.)+(?<names>\w+|\*);?$/] },
  { files: /\.(?:[ch](?:pp|xx)?|cc|hh)$/, statements: [/^#include [<"](?<from>[^>"]+)[>"]$/] },
  { files: /\.cs$/, statements: [/^(?:global )?using (?:static )?(?<from>[\w.]+);$/] },
  { files: /\.rb$/, statements: [/^require(?:_relative)? ['"](?<from>[^'"]+)['"]$/] },
  { files: /\.php$/, statements: [/^use (?:\w+\\)*(?<names>\w+(?: as \w+)?);$/] },
];

/** The lists of imports, exports and modules in a source file. */
export function importsAt(path: string): ListKind | undefined {
  const language = languages.find(({ files }) => files.test(path));
  if (!language) return undefined;
  const { statements, list } = language;
  const read = (line: string, forms = [...statements, ...(list ? [list.entry] : [])]) =>
    forms.map((form) => form.exec(line.trimEnd())?.groups).find(Boolean);
  const namesIn = (line: string) =>
    (read(line)?.names ?? '').replace(/\btype |[\w$.]+ as /g, '').match(/[\w$.]+/g) ?? [];
  const keyOf = (line: string) => (read(line)?.from ?? line.trim()).toLowerCase();

  return {
    holds(lines, above) {
      const opening = above.split('\n').findLast((line) => /^\S/.test(line)) ?? '';
      const forms = list?.opens.test(opening.trimEnd()) ? [list.entry] : statements;
      return lines.every((line) => isBlank(line) || read(line, forms));
    },

    join(ours, theirs) {
      const added = theirs.filter((line) => !isBlank(line) && !ours.includes(line));
      // One would hide the other, and some languages allow that.
      const bound = new Set(ours.flatMap(namesIn));
      if (added.flatMap(namesIn).some((name) => bound.has(name))) return undefined;
      // Two sorted lists give a sorted one, as a formatter among the gates may demand.
      const joined = [...ours];
      let from = Math.max(
        0,
        ours.findIndex((line) => !isBlank(line)),
      );
      for (const line of theirs.filter((one) => !isBlank(one))) {
        if (!added.includes(line)) {
          if (joined.indexOf(line) < from) return undefined;
          from = joined.indexOf(line) + 1;
          continue;
        }
        const isLater = (other: string) => isBlank(other) || theirs.includes(other) || keyOf(other) > keyOf(line);
        const later = joined.findIndex((other, at) => at >= from && isLater(other));
        from = (later < 0 ? joined.length : later) + 1;
        joined.splice(from - 1, 0, line);
      }
      return joined;
    },
  };
}
