// The XML reports that Maven and Gradle leave in each module.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { entriesIn, listIfThere, readIfThere } from '../../files/files.ts';
import type { Result, Wanted } from '../source.ts';

const DEEPEST = 5;
const SOURCE = /\.(?:java|kt|groovy)$/;
const NO_MODULE = /^(?:\..*|src|target|build|node_modules)$/;
const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };
const ATTRIBUTES = String.raw`((?:\s+[\w:.-]+="[^"]*")*)\s*`;
const TEST_CASE = new RegExp(String.raw`<testcase${ATTRIBUTES}(?:/>|>([\s\S]*?)</testcase>)`, 'g');
const FAILURE = new RegExp(`<(?:failure|error)${ATTRIBUTES}(?:/>|>([^<]*))`);

export interface Report {
  file: string;
  /** The folder of its module. */
  module: string;
  /** It was written while the command ran. */
  isNew: boolean;
}

/** The simple name of each one's class, where it has one, and those of the other classes in its file. */
export function classesOf(cwd: string, only: readonly Wanted[]): (string | undefined)[] {
  const names = only.flatMap(({ place }) => [
    /^(?:.*[./])?(\w+)(?:\$.*)?$/.exec(place.replace(SOURCE, ''))?.[1],
    ...((SOURCE.test(place) && readIfThere(join(cwd, place)).match(/(?<=^(?:\w+ )*class )\w+/gm)) || []),
  ]);
  return [...new Set(names)];
}

/** Notes the reports that earlier runs left, and returns a function that lists those there are then. */
export function watchReports(cwd: string, foldersOf: (module: string) => string[]): () => Report[] {
  const find = () =>
    modulesIn(cwd, DEEPEST).flatMap((module) =>
      foldersOf(module)
        .flatMap((folder) => listIfThere(folder).sort())
        .filter((file) => /[\\/]TEST-[^\\/]*\.xml$/.test(file))
        .map((file) => ({ file, module, changed: statSync(file, { throwIfNoEntry: false })?.ctimeMs })),
    );
  const before = new Map(find().map(({ file, changed }) => [file, changed]));
  return () => find().map(({ file, module, changed }) => ({ file, module, isNew: before.get(file) !== changed }));
}

function modulesIn(folder: string, depth: number): string[] {
  const inside = depth > 0 ? entriesIn(folder) : [];
  const names = inside.flatMap((entry) => (entry.isDirectory() && !NO_MODULE.test(entry.name) ? entry.name : []));
  return [folder, ...names.sort().flatMap((name) => modulesIn(join(folder, name), depth - 1))];
}

export function readReport({ file, module }: Report): Result[] {
  return readJunit(readIfThere(file), (className) => {
    const path = className.replace(/\$.*/, '').replaceAll('.', '/');
    const sources = [`java/${path}.java`, `kotlin/${path}.kt`, `groovy/${path}.groovy`];
    return sources.map((source) => join(module, 'src', 'test', source)).find(existsSync);
  });
}

export function readJunit(xml: string, sourceOf: (className: string) => string | undefined): Result[] {
  const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  const plain = xml.replace(/<!\[CDATA\[([\s\S]*?)\]\]>/g, (_, text: string) => escaped(text));
  return [...plain.matchAll(TEST_CASE)].map(([, attributes = '', body = '']) => {
    const className = attribute(attributes, 'classname');
    // A parameter with no `toString` shows as its address, which differs in every run.
    const name = attribute(attributes, 'name').replace(/(?<=[\w;])@[\da-f]{5,8}\b|(?<=\$\$Lambda)[$/][\w/]+/g, '');
    const [failure, about = '', trace] = FAILURE.exec(body) ?? [];
    const isTest = !['', className, 'initializationError', 'classMethod', 'executionError'].includes(name);
    return {
      status: failure ? (isTest ? 'failed' : 'broken') : body.includes('<skipped') ? 'skipped' : 'passed',
      file: sourceOf(className),
      titles: [className, name].filter(Boolean),
      isIdWhole: true,
      name,
      message: trace ? decoded(trace) : attribute(about, 'message'),
    };
  });
}

function attribute(attributes: string, name: string): string {
  return decoded(new RegExp(`\\s${name}="([^"]*)"`).exec(attributes)?.[1] ?? '');
}

function decoded(text: string): string {
  return text.replace(/&(?:#(x[\da-f]+|\d+)|(\w+));/gi, (entity, code?: string, name = '') =>
    code ? String.fromCodePoint(Number(`0${code}`)) : (ENTITIES[name] ?? entity),
  );
}
