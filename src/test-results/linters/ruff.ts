import { finding, type Linter } from '../source.ts';

const RULE = String.raw`(?<rule>[A-Z]+\d+|[a-z]+(?:-[a-z]+)+(?=:)|SyntaxError):? (?:\[\*\] )?(?<text>.*)`;
const PLACE = String.raw`(?<file>\S.*?\.pyi?):(?<line>\d+):\d+`;
/** The full format, and the concise one, which was the default before 0.12. */
const FORMATS = [new RegExp(`^${RULE}\\n +--> ${PLACE}$`, 'gm'), new RegExp(`^${PLACE}: ${RULE}`, 'gm')];

export const ruff: Linter = (output) =>
  FORMATS.flatMap((format) => [...output.matchAll(format)]).map(
    ({ groups: { file = '', line, rule, text = '' } = {} }) => finding(file, line, rule, text),
  );
