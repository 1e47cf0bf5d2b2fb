import { parse } from 'smol-toml';
import { quietly, readIfThere } from '../files/files.ts';

/** Undefined for a text that is no TOML. */
export function parseToml(text: string): Record<string, unknown> | undefined {
  return quietly(() => parse(text.replace(/^\ufeff/, '')));
}

/** A TOML file's tables. One that is missing or broken says nothing. */
export function readToml(file: string): Record<string, unknown> {
  return parseToml(readIfThere(file)) ?? {};
}
