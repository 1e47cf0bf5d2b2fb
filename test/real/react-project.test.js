// Real React projects, with real installs from the package registry, a real browser and a scripted agent.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { commandsIn, typeAll } from '../support/manual.js';
import { awaitLanded, ends, events, expectTidy } from '../support/runs.js';
import { packageRoot, test } from '../support/sandbox.js';
import { warningsOf } from '../support/system-sandbox.js';
import { allowInstalls } from './support/registry.js';

test.for([
  ['todo', ['logic', 'list', 'page']],
  ['react-enhancements', ['hook', 'panel']],
])('the example %s runs as its README says', async ([name, tasks], { box }) => {
  allowInstalls(box);
  box.env.SOLUTIONS = path.join(packageRoot, 'test/examples/solutions', name);
  box.agent('cp -R "$SOLUTIONS/$T/." .');
  fs.cpSync(path.join(packageRoot, 'examples', name), box.path(`examples/${name}`), { recursive: true });
  const commands = commandsIn('examples/README.md')[1].map((line) => line.replaceAll('todo', name));
  const cwd = await typeAll(box, commands);
  expect(JSON.parse(box.cli(0, ['status', '--json'], { cwd }).stdout).tasks).toMatchObject(
    tasks.map((id) => ({ id, evidence: 'proven', attempts: 1 })),
  );
});

/** Each task writes one component. Two need a package that the project does not have yet. */
const components = {
  badge: {
    needs: 'clsx@2.1.1',
    code: `import clsx from 'clsx';\nexport default () => <b className={clsx('a', { b: true })} />;`,
    html: '<b class="a b"></b>',
  },
  age: { needs: 'ms@2.1.3', code: `import ms from 'ms';\nexport default () => <i>{ms(60000)}</i>;`, html: '<i>1m</i>' },
  title: { code: 'export default () => <h1>{process.env.SHOP_NAME}</h1>;', html: '<h1>Dummy shop</h1>' },
  footer: { code: 'export default () => <footer />;', html: '<footer></footer>' },
};

const project = {
  'package.json': {
    name: 'shop',
    private: true,
    type: 'module',
    scripts: {
      prepare: 'husky',
      build: 'esbuild src/*.jsx --jsx=automatic --format=esm --outdir=dist --log-level=error',
      render: 'npm run --silent build && node --env-file=.env render.js',
    },
    dependencies: { react: '19.3.1', 'react-dom': '19.3.1' },
    devDependencies: { esbuild: '0.28.2', husky: '9.1.7' },
  },
  'render.js': `import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
const component = await import(\`./dist/\${process.argv[2]}.js\`);
console.log(renderToStaticMarkup(createElement(component.default)));
`,
  'src/app.jsx': 'export default () => <main />;\n',
  '.husky/pre-commit': 'esbuild --version >>"$NOTES/hook"\n',
  '.gitignore': 'node_modules\ndist\n.env\n',
  '.env': 'SHOP_NAME=Dummy shop\n',
};

test('four workers build a React project, and two of them add a dependency', async ({ box }) => {
  allowInstalls(box);
  box.write(project);
  await ends(box.start(['npm', 'install']), 0);
  const ids = Object.keys(components);
  box.goal({
    jobs: 4,
    copy: ['.env'],
    gates: ['npm run render app'],
    tasks: ids.map((id) => ({
      id,
      done_when: [{ command_passes: `npm run render ${id} | grep -F '${components[id].html}'` }],
    })),
  });
  expect(box.note('hook'), "the hook runs on the user's own commit").toBe('0.28.2\n');
  const [config, lockfile] = [box.read('.git/config'), box.read('package-lock.json')];

  for (const id of ids) box.write({ [`${box.notes}/${id}.jsx`]: `${components[id].code}\n` });
  box.agent(`
    set -e
    signal $T; for other in ${ids.join(' ')}; do await $other; done
    cp "$NOTES/$T.jsx" src/
    case $T in
      badge) npm install --save-exact --no-audit ${components.badge.needs} ;;
      age) npm install --save-exact --no-audit ${components.age.needs}; ${awaitLanded('src/badge.jsx')} ;;
      title) git add --all; git commit --quiet --message 'Add the title' ;;
    esac`);
  await ends(box.startRun(), 0);

  expect(box.status().tasks.map(({ evidence, attempts }) => [evidence, attempts])).toEqual(
    ids.map(() => ['proven', 1]),
  );
  expect(events(box, 'conflicted')).toMatchObject([{ task: 'age', files: ['package-lock.json', 'package.json'] }]);
  expect(box.git('diff', '--name-only', 'main', 'tillgreen/g').split('\n')).toEqual([
    'package-lock.json',
    'package.json',
    ...ids.map((id) => `src/${id}.jsx`).sort(),
  ]);
  expect([box.read('.git/config'), box.read('package-lock.json')]).toEqual([config, lockfile]);
  expect(box.exists('node_modules/react') && !box.exists('node_modules/clsx')).toBe(true);
  expect(warningsOf(box)).toEqual([]);
  expectTidy(box);

  box.git('merge', '--quiet', 'tillgreen/g');
  await ends(box.start(['npm', 'ci']), 0);
  expect(['clsx', 'ms'].filter((name) => !box.exists(`node_modules/${name}`))).toEqual([]);
});
