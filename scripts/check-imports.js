// Enforces the rules on imports that docs/architecture.md gives.
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import ts from 'typescript';

/** These do no I/O, so they import nothing but one another. */
const PURE = ['engine', 'views', 'text', 'errors.ts'];
/** Only the command line may start a chat's run, and only through these files. */
const CHAT_ENTRIES = ['src/modes/chat/commands.ts', 'src/modes/chat/hook/answer.ts'];

const root = join(import.meta.dirname, '..');

/** By file, what it imports: files from the root, and packages by name. Types and `import()` count too. */
const imports = new Map(
  ['src', 'web']
    .flatMap((top) => readdirSync(join(root, top), { recursive: true }).map((entry) => `${top}/${entry}`))
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => file.replaceAll('\\', '/'))
    .map((file) => [
      file,
      ts
        .preProcessFile(readFileSync(join(root, file), 'utf8'), true, true)
        .importedFiles.map(({ fileName: name }) => (name.startsWith('.') ? posix.join(file, '..', name) : name)),
    ]),
);

/** Each folder of `modes/` and of `ui/` is a subject of its own. */
const subjectOf = (file) => /^src\/((?:modes\/|ui\/)?[^/]+)/.exec(file)?.[1];

function cyclesIn(graph) {
  const cycles = [];
  const finished = new Set();
  const visit = (node, path) => {
    if (path.includes(node)) cycles.push([...path.slice(path.indexOf(node)), node].join(' -> '));
    else if (!finished.has(node)) {
      for (const next of graph.get(node) ?? []) visit(next, [...path, node]);
      finished.add(node);
    }
  };
  for (const node of graph.keys()) visit(node, []);
  return cycles;
}

const faults = [];
const subjects = new Map();
for (const [file, targets] of imports) {
  const from = subjectOf(file);
  for (const target of targets) {
    const to = subjectOf(target);
    if (from && to && from !== to) subjects.set(from, (subjects.get(from) ?? new Set()).add(to));
    const fault = (rule) => faults.push(`${file} imports ${target}, but ${rule}`);
    if (PURE.includes(from) && !PURE.includes(to)) fault(`${from} does no I/O`);
    if (!from && (to ? !PURE.includes(to) : target.startsWith('node:'))) fault('the page runs in a browser');
    if (to === 'modes/chat' && from !== to && !(from === 'cli' && CHAT_ENTRIES.includes(target)))
      fault('only the chat mode uses its own files');
  }
}
faults.push(...[...cyclesIn(imports), ...cyclesIn(subjects)].map((cycle) => `A cycle: ${cycle}`));

if (faults.length > 0) {
  console.error(faults.join('\n'));
  process.exitCode = 1;
}
