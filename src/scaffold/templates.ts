import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { packageRoot } from '../packages/manifest.ts';

/**
 * This ending keeps npm from dropping a .gitignore, and a project's tools from taking a vendored template for their own
 * file.
 */
const ENDING = '.tmpl';

const folder = () => join(packageRoot(), 'templates');

/**
 * A template with each `{{key}}` replaced, in one pass, so that no value is read as a template. Values come escaped
 * for their place. A key that stands alone on its line takes that line away when it is empty.
 */
export function fill(template: string, values: Readonly<Record<string, string>> = {}): string {
  const given = (key: string) => {
    const value = values[key];
    if (value === undefined) throw new Error(`The template ${template} needs "${key}"`);
    return value;
  };
  return readFileSync(join(folder(), template + ENDING), 'utf8')
    .replace(/^ *\{\{(\w+)\}\}\n/gm, (line, key: string) => (given(key) === '' ? '' : line))
    .replace(/\{\{(\w+)\}\}/g, (_, key: string) => given(key))
    .replace(/^\n+/, '');
}

/** The templates under a folder, each named from there. */
export function templatesIn(name: string): string[] {
  return readdirSync(join(folder(), name), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith(ENDING))
    .map((file) => file.slice(0, -ENDING.length).split(sep).join('/'));
}

/** Text as a string of JavaScript, in the templates' quotes. */
export function inScript(text: string): string {
  return text.includes("'") ? JSON.stringify(text) : `'${text.replaceAll('\\', '\\\\')}'`;
}

/** One line of text as a value of YAML, also inside brackets. */
export function inYaml(text: string): string {
  const isPlain = /^\p{L}[\p{L}\p{N} ./_$-]*(?<! )$/u.test(text) && !/^(?:null|true|false)$/i.test(text);
  return isPlain ? text : JSON.stringify(text);
}

/** Vite would replace a `%NAME%` in a page with a variable's value. */
export function inHtml(text: string): string {
  return text.replace(/[&<>%]/g, (character) => `&#${character.charCodeAt(0)};`);
}
