import { createRequire } from 'node:module';
import { Refusal } from '../../errors.ts';
import { findPeer, ownManifest } from '../../packages/manifest.ts';

export type ClientSdk = typeof import('@temporalio/client');

export type WorkerSdk = ReturnType<typeof loadWorkerSdk>;

/** `root` is the project's. */
export function loadClientSdk(root: string): ClientSdk {
  return requireAt('@temporalio/client', root)('@temporalio/client');
}

export function loadWorkerSdk(root: string) {
  // The others must be the very copies that this one depends on.
  const load = requireAt('@temporalio/worker', root);
  return {
    worker: load('@temporalio/worker') as typeof import('@temporalio/worker'),
    activity: load('@temporalio/activity') as typeof import('@temporalio/activity'),
    /** The `node_modules` that holds `@temporalio/workflow`. */
    modules: load.resolve('@temporalio/workflow').replace(/^(.*)[\\/]@temporalio[\\/]workflow[\\/].*/, '$1'),
  };
}

function requireAt(name: string, root: string): NodeJS.Require {
  const file = findPeer(name, root);
  if (file) return createRequire(file);
  const wanted = `${name}@${ownManifest().devDependencies?.[name] ?? '1'}`;
  throw new Refusal(
    `--temporal needs the package ${name}, which is not installed.`,
    `Install it beside tillgreen: \`npm install --global --ignore-scripts ${wanted}\`, or with --save-dev where tillgreen is a dependency of the project.`,
  );
}
