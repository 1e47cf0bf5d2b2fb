/** A repository of several packages, as one tool sees it. Paths are from the project's root. */
export interface Monorepo {
  /** The name of a package's manifest. */
  manifest: string;
  packages: Package[];
  splits: Split[];
}

export interface Package {
  /** `.` for one at the root. */
  folder: string;
  /** The folders of the packages that it uses. */
  uses: string[];
}

/** One kind of check, package by package. */
export interface Split {
  /** The root's gate that these commands together stand for. Undefined where the root has none. */
  whole?: string;
  /** That gate also does something with the packages that have no command, such as building them. */
  readsOthers?: boolean;
  /** By folder. */
  commands: Map<string, string>;
}

/** `files` are all that git does not ignore, and `gates` the root's own. Undefined if it is no plain monorepo of its kind. */
export type MonorepoReader = (root: string, files: readonly string[], gates: readonly string[]) => Monorepo | undefined;
