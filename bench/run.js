// npm run bench [NAME[/PART]…] prints each figure beside its limit, and fails if one is past it.
//
// Every .js file in this folder but this one and replay.js is a benchmark, and NAME is its name. Its default export is
// rows by title:
//
//   export default { 'what is measured': async (box) => ({ value: 1.1, unit: 'x', limit: 1.25, of: 'node -e 0' }) };
//
// Each row gets a new sandbox, and gives one figure or a list. A figure may have a `title` of its own and a `detail`,
// and needs no `limit`. PART picks the rows whose titles hold it. What benchmarks share is in support/.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import os from 'node:os';
import { Sandbox } from '../test/support/plain-sandbox.js';

const names = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith('.js') && !['run.js', 'replay.js'].includes(file))
  .map((file) => file.slice(0, -'.js'.length));
const wanted = (process.argv.length > 2 ? process.argv.slice(2) : names).map((word) => word.split('/'));

const unknown = wanted.find(([name]) => !names.includes(name));
if (unknown) {
  console.error(`There is no benchmark ${unknown[0]}. Name any of: ${names.join(', ')}.`);
  process.exit(2);
}

console.log(hardware());
for (const [name, part = ''] of wanted) {
  console.log(`\n${name}`);
  const rows = Object.entries((await import(`./${name}.js`)).default).filter(([title]) => title.includes(part));
  if (rows.length === 0) fail(`No row's title holds "${part}".`);
  for (const [title, measure] of rows) {
    const box = new Sandbox();
    try {
      for (const figure of [await measure(box)].flat()) print({ title, ...figure });
    } catch (error) {
      fail(`${title}: ${error.stack}`);
    } finally {
      box.remove();
    }
  }
}

function print({ title, value, unit, limit, of, detail }) {
  const amount = (number) => (unit === 'x' ? `${number}x` : `${number} ${unit}`);
  const figure = `${amount(Number(value.toPrecision(3)))}${of ? ` ${of}` : ''}`;
  const notes = [limit !== undefined && `limit ${amount(limit)}`, detail].filter(Boolean).join('; ');
  const line = `${title}: ${figure}${notes && ` (${notes})`}`;
  if (limit === undefined || value <= limit) console.log(`  ok    ${line}`);
  else fail(line);
}

function fail(line) {
  console.log(`  FAIL  ${line}`);
  process.exitCode = 1;
}

function hardware() {
  return [
    `${os.availableParallelism()} cores of ${os.cpus()[0]?.model.trim() ?? os.arch()}`,
    `${Math.round(os.totalmem() / 2 ** 30)} GB`,
    `${os.type()} ${os.arch()}`,
    `Node ${process.versions.node}`,
    execFileSync('git', ['--version'], { encoding: 'utf8' }).trim().replace('version ', ''),
    `load ${os.loadavg()[0].toFixed(1)}`,
  ].join(', ');
}
