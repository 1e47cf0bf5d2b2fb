// Lets a sandbox install packages.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { packageRoot } from '../../support/sandbox.js';

/** All that the sandbox gets from this machine: where npm's registry is, and whose certificates to trust. */
function registrySettings() {
  const setting = (name) => execFileSync('npm', ['config', 'get', name], { encoding: 'utf8' }).trim();
  const found = {
    npm_config_registry: setting('registry'),
    npm_config_cafile: setting('cafile'),
    NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS,
  };
  return Object.fromEntries(Object.entries(found).filter(([, value]) => value && value !== 'null'));
}

const registry = registrySettings();

/** The tests share one cache, which outlives them, so that each package is fetched once. */
export function allowInstalls(box) {
  Object.assign(box.env, registry, {
    npm_config_cache: path.join(packageRoot, '.real/npm-cache'),
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
    npm_config_fund: 'false',
    npm_config_update_notifier: 'false',
    npm_config_omit_lockfile_registry_resolved: 'true',
  });
}
