import { join } from 'node:path';
import { type Problem, Refusal } from '../errors.ts';
import { packageRoot } from '../packages/manifest.ts';
import { type Fault, maxFaults } from '../parsing/faults.ts';
import { typedName } from '../parsing/read-text.ts';
import { readYaml } from '../parsing/read-yaml.ts';

/** A YAML file that was read and checked: its data, or else its problems. */
export interface Checked<T> {
  data?: T;
  problems: readonly Problem[];
  /** Set when the file could not be read as text at all. */
  unreadable?: Refusal;
}

export function readChecked<T>(file: string, check: (value: unknown) => { data?: T; faults: Fault[] }): Checked<T> {
  try {
    const { value, locate } = readYaml(file);
    const { data, faults } = check(value ?? {});
    if (faults.length === 0) return { data, problems: [] };
    const problems = locate(faults.slice(0, maxFaults));
    if (faults.length > maxFaults)
      problems.push({ file: typedName(file), message: `only ${maxFaults} problems are shown` });
    return { problems };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.problems.length > 0) return { problems: error.problems };
    return { problems: [{ file: typedName(file), message: error.message }], unreadable: error };
  }
}

export function refusalOf(readings: Checked<unknown>[]): Refusal {
  const problems = readings.flatMap((reading) => reading.problems);
  const unreadable = readings.find((reading) => reading.unreadable)?.unreadable;
  if (unreadable && problems.length === 1) return unreadable;
  const manual = join(packageRoot(), 'docs', 'goal-file.md');
  const hint = unreadable?.hint ?? `Mend the lines above and try again. Every key is described in ${manual}`;
  return new Refusal(`The goal has ${problems.length === 1 ? 'a problem' : 'problems'}:`, hint, problems);
}
