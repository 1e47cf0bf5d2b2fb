import { hosts } from './table.ts';

/** The files by which a project can change our hooks, or turn them off. */
export const HOST_SETTINGS: readonly string[] = hosts.flatMap(({ hooks: { file, overrideFile } }) =>
  overrideFile ? [file, overrideFile] : [file],
);
