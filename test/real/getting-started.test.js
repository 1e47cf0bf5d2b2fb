// The beginner's guide as it is printed, with real installs, a real browser and a scripted agent.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { commandsIn, typeAll } from '../support/manual.js';
import { test } from '../support/sandbox.js';
import { allowInstalls } from './support/registry.js';

/** It builds the guide's components and the first goal's. Its first Greeting throws, but only in a browser. */
const BUILDER = `
set -e
build() { sed -i 's|{ title }|{ title, children }|; s|<p>.*</p>|<section><h2>{title}</h2>{children}</section>|' src/components/$1.tsx; }
case $T-$N in
  greeting-1)
    signal greeting; await notice; build Greeting
    sed -i "/return/i if (!navigator.userAgent.includes('jsdom')) throw new Error('no greeting today');" src/components/Greeting.tsx ;;
  greeting-2) sed -i /throw/d src/components/Greeting.tsx ;;
  notice-1) signal notice; await greeting; build Notice ;;
  welcome-1) build Welcome ;;
  home-1) sed -i "1i import { Welcome } from './components/Welcome';
    /<h1>/a <Welcome title='Glad you are here' />" src/App.tsx ;;
esac`;

function outcomes(box, cwd) {
  const { tasks } = JSON.parse(box.cli(0, ['status', '--json'], { cwd }).stdout);
  return tasks.map(({ id, evidence, attempts }) => `${id} ${evidence} ${attempts}`);
}

test("the beginner's guide leads from an empty folder to landed, and the project's first goal runs after it", async ({
  box,
}) => {
  allowInstalls(box);
  box.agent(BUILDER);
  const empty = path.join(box.root, 'empty');
  fs.mkdirSync(empty);
  const commands = commandsIn('docs/getting-started.md').flat();
  expect(commands.length).toBeLessThan(10);
  const cwd = await typeAll(box, commands, empty);

  expect(outcomes(box, cwd)).toEqual(['greeting proven 2', 'notice proven 1']);
  expect(box.prompt('notice'), 'red for the right reason').toContain('with the role "heading"');
  expect(box.prompt('greeting', 2)).toContain('no greeting today');
  expect(box.git('-C', cwd, 'grep', '-l', 'not built yet', 'main', 'src')).toBe('main:src/components/Welcome.tsx');
  expect(box.git('-C', cwd, 'status', '--porcelain')).toBe('');

  await typeAll(box, ['tillgreen run goals/my-app.yaml'], cwd);
  expect(outcomes(box, cwd)).toEqual(['welcome proven 1', 'home proven 1']);
}, 1_200_000);
