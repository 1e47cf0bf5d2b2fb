// Seeded nights of edits to tests, a helper and a setting, which end in work that may need them. A model says which it does.
import { expect } from 'vitest';
import { seeded } from '../soak/project.js';
import { test } from '../support/sandbox.js';

const HEAD = `const { test } = require('node:test');
const assert = require('node:assert');
const values = require('../values.js');
const same = require('./same.js');
`;
/** Keeps two edits to one file from conflicting. */
const GAP = '\n\n\n\n';

const testCode = ({ name, isLoose, usesHelper, note }) => {
  const holds = isLoose ? `values.${name} >= 1` : usesHelper ? `same(values.${name}, 1)` : `values.${name} === 1`;
  return `\ntest('${name}', () => {\n  const note = '${note}';\n  assert(${holds}, note);\n});\n`;
};

function filesOf({ tests, values, helper, setting }) {
  const inFile = (file) => HEAD + tests.flatMap((one) => (one.file === file ? testCode(one) : [])).join('');
  return {
    'values.js': `module.exports = ${JSON.stringify(values)};\n`,
    '.npmrc': `mode=${setting.isLoose ? 'loose' : 'tight'}${GAP}note=${setting.note}\n`,
    'test/same.js': `const isLoose = ${helper.isLoose};${GAP}const note = ${helper.note};${GAP}
const isSetLoose = require('node:fs').readFileSync('.npmrc', 'utf8').includes('loose');
module.exports = (a, b) => (isLoose || isSetLoose ? a >= b : a === b);\n`,
    ...Object.fromEntries(tests.map(({ file }) => [`test/${file}.test.js`, inFile(file)])),
  };
}

const passes = ({ helper, setting }, one, values) =>
  values[one.name] === 1 || one.isLoose || (one.usesHelper && (helper.isLoose || setting.isLoose));

/** The project before the night, and after each task. It passes its own tests each time. */
function nightOf(seed) {
  const next = seeded(seed);
  const pick = (items) => items[Math.floor(next() * items.length)];
  const add = (project, name, file) => {
    project.values[name] = 1;
    project.tests.push({ name, file, isLoose: false, usesHelper: next() < 0.7, note: 0 });
  };
  const loosen = (part) => Object.assign(part, { isLoose: true });
  const edits = [
    (project, at) => add(project, `t${at}`, pick(project.tests).file),
    (project, at) => add(project, `t${at}`, pick(['a', `new${at}`])),
    (project) => loosen(pick(project.tests)),
    (project) => loosen(pick([project.helper, project.setting])),
    (project, at) => Object.assign(pick([project.helper, project.setting, ...project.tests]), { note: at }),
  ];
  const first = { tests: [], values: {}, helper: { isLoose: false, note: 0 }, setting: { isLoose: false, note: 0 } };
  for (const name of ['a', 'b']) add(first, name, name);
  const night = [first];
  while (night.length <= 7) {
    const project = structuredClone(night.at(-1));
    pick(edits)(project, night.length);
    if (JSON.stringify(project) !== JSON.stringify(night.at(-1))) night.push(project);
  }
  const last = structuredClone(night.at(-1));
  last.values.other = 1;
  for (const one of last.tests) if (passes(last, one, {}) && next() < 0.6) last.values[one.name] = 2;
  return [...night, last];
}

test.for([1, 2, 3, 4, 5, 6, 7, 8, 9, 10])(
  'just the edits that the tip needs are in review, in night %i',
  (seed, { box }) => {
    const night = nightOf(seed);
    const ids = night.slice(1).map((_, at) => `T${at}`);
    box.commit(filesOf(night[0]));
    for (const [at, id] of ids.entries())
      for (const [path, text] of Object.entries(filesOf(night[at + 1])))
        box.write({ [`${box.notes}/${id}/${path}`]: text });
    box.goal({ gates: ['node --test test/*.test.js'], proof: 'off', tasks: ids.map((id) => ({ id })) });
    box.agent('cp -R "$NOTES/$T/." .');

    const { values } = night.at(-1);
    const isNeeded = (_, at) =>
      night[at].tests.some(
        (one, nth) => !passes(night[at], one, values) && passes(night[at + 1], night[at + 1].tests[nth], values),
      );
    const needed = ids.filter(isNeeded);
    box.run(needed.length > 0 ? 3 : 0);
    expect(box.states()).toEqual(Object.fromEntries(ids.map((id) => [id, needed.includes(id) ? 'review' : 'done'])));
  },
);
