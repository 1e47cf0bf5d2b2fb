import fs from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { Chat } from '../../support/chat.js';
import { fileTask, packageRoot } from '../../support/plain-sandbox.js';

export const HOSTILE = '</script><img src=x onerror=alert(1)>"\'`${alert(1)}`*/ $& \\ \u2028\u202e\ud800';

/** Spelled out here, so that the tests do not share the product's idea of the place. */
export function canvasPath(box, workspace = box.repo, name = 'tillgreen') {
  const slug = workspace.match(/[A-Za-z0-9]+/g).join('-');
  return path.join(box.home, '.cursor/projects', slug, 'canvases', `${name}.canvas.tsx`);
}

export const dataOf = (source) => JSON.parse(/^const data: Data = (.*);$/m.exec(source)[1]);

/** Bundles `code`, which sees the `Canvas` in `file` and the stand-in's `Host`. */
export function bundle(file, code, options) {
  const imports = `import Canvas from ${JSON.stringify(file)}; import { Host } from 'cursor/canvas';`;
  return buildSync({
    stdin: { contents: imports + code, loader: 'jsx', resolveDir: packageRoot },
    alias: { 'cursor/canvas': path.join(import.meta.dirname, 'stand-in.jsx') },
    nodePaths: [path.join(packageRoot, 'node_modules')],
    jsx: 'automatic',
    bundle: true,
    write: false,
    ...options,
  }).outputFiles[0].text;
}

/** A script that draws the canvas in an empty page, in the theme that `window.theme` names. */
export const pageScript = (file) =>
  bundle(
    file,
    `import { createRoot } from 'react-dom/client';
    createRoot(document.body).render(<Host theme={window.theme}><Canvas /></Host>);`,
  );

/** Two chats, and then a run with a retry and a question, whose agent streams as Claude Code does. */
export function busyProject(box, { title = 'Export orders', work = '' } = {}) {
  const [first, second] = [new Chat(box, { id: 'first' }), new Chat(box, { id: 'second' })];
  first.type('Fix the date parser');
  first.edit({ 'src/date.js': '' });
  first.send('postToolUseFailure', '', {
    tool_name: 'Write',
    tool_input: { file_path: box.path('src/zone.js') },
    error_message: 'The file is read-only',
  });
  first.send('afterAgentResponse', '', { text: 'All done.' });
  second.type(title);

  const call = (id, name, input, is_error, content) => [
    { type: 'assistant', message: { content: [{ type: 'tool_use', id, name, input }] } },
    { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: id, is_error, content }] } },
  ];
  const stream = [
    ...call('a', 'Edit', { file_path: '@/src/export/writer.js' }, false, 'ok'),
    ...call('b', 'Bash', { command: 'API_TOKEN=hunter2hunter2 npm test' }, true, '1 failing'),
    { type: 'result', subtype: 'success', result: 'Done.', total_cost_usd: 0.25 },
  ];
  fs.writeFileSync(path.join(box.notes, 'stream'), stream.map((line) => `${JSON.stringify(line)}\n`).join(''));
  box.agent(`${work}
case $T-$N in rows-1) ;; migrate-*) tillgreen ask 'May the orders table be migrated?' --option yes --option no >&2 ;; *) touch $T.txt ;; esac
sed "s|@|$(pwd -P)|" "$NOTES/stream"`);
  box.program('claude', 'exec puppet <"$TILLGREEN_PROMPT_FILE"');
  box.goal({
    title,
    jobs: 2,
    agent: 'claude',
    tasks: [
      fileTask('schema', { title }),
      fileTask('rows', { title: 'Stream rows as CSV', depends_on: ['schema'] }),
      fileTask('migrate', { title: 'Add an index to orders', depends_on: ['schema'] }),
      fileTask('button', { title: 'Add the Export button', depends_on: ['rows', 'migrate'] }),
      fileTask('docs', { title: 'Describe the format', after: ['rows'] }),
    ],
  });
  box.cli(3, ['run', 'goal.yaml']);
}
