// Lets a sandbox build a real project with the caller's compilers, caches and registries, but not their agents or keys.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const AGENT_PROGRAMS = ['agent', 'claude', 'codex', 'copilot', 'cursor-agent', 'gemini', 'opencode'];

const LENT = [
  /^(BUN|CARGO|COREPACK|GRADLE|JAVA|MAVEN|NPM_CONFIG|PIP|PNPM|PYENV|RUSTUP|UV|YARN)_/i,
  /^GO(CACHE|ENV|FLAGS|MODCACHE|NOPROXY|NOSUMDB|PATH|PRIVATE|PROXY|ROOT|SUMDB|TOOLCHAIN)$/,
  /^(ALL|HTTP|HTTPS|NO)_PROXY$/i,
  /^(CURL_CA_BUNDLE|NODE_EXTRA_CA_CERTS|REQUESTS_CA_BUNDLE|SSL_CERT_DIR|SSL_CERT_FILE|XDG_CACHE_HOME)$/,
];
const WITHHELD = [
  /AUTH|CREDENTIAL|KEY|PASS|SECRET|TOKEN/i,
  // The file may hold a registry's token.
  /^NPM_CONFIG_USERCONFIG$/i,
  // With these, workspaces would share what they build.
  /^(CARGO_(BUILD_)?TARGET_DIR|NPM_CONFIG_LOCAL_PREFIX|UV_PROJECT_ENVIRONMENT)$/i,
];

/** What toolchains look for under HOME, which the sandbox replaces. Maven needs no entry, since Java ignores HOME. */
const UNDER_HOME = {
  CARGO_HOME: '.cargo',
  GOENV: '.config/go/env',
  GOPATH: 'go',
  npm_config_cache: '.npm',
  npm_config_store_dir: '.local/share/pnpm/store',
  PIP_CONFIG_FILE: '.config/pip/pip.conf',
  PYENV_ROOT: '.pyenv',
  RUSTUP_HOME: '.rustup',
  XDG_CACHE_HOME: '.cache',
};

export function lendToolchains(box) {
  for (const [name, place] of Object.entries(UNDER_HOME)) {
    const file = path.join(os.homedir(), place);
    if (fs.existsSync(file)) box.env[name] = file;
  }
  const registry = spawnSync('npm', ['config', 'get', 'registry'], { cwd: box.root, encoding: 'utf8' });
  if (registry.status === 0) box.env.npm_config_registry = registry.stdout.trim();

  for (const [name, value] of Object.entries(process.env)) {
    const matches = (pattern) => pattern.test(name);
    if (LENT.some(matches) && !WITHHELD.some(matches)) box.env[name] = value;
  }
  const folders = process.env.PATH.split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  box.env.PATH = [box.bin, ...folders.map((folder) => withoutAgents(folder, box))].join(path.delimiter);
}

/** The folder itself or, if it holds an agent, a stand-in that offers its other programs. */
function withoutAgents(folder, box) {
  if (!AGENT_PROGRAMS.some((name) => fs.existsSync(path.join(folder, name)))) return folder;
  const standIn = fs.mkdtempSync(path.join(box.root, 'path-'));
  for (const name of fs.readdirSync(folder).filter((name) => !AGENT_PROGRAMS.includes(name))) {
    // A link would not do: many launchers find their own files by the path that they were started with.
    const program = path.join(folder, name).replaceAll("'", "'\\''");
    fs.writeFileSync(path.join(standIn, name), `#!/bin/sh\nexec '${program}' "$@"\n`, { mode: 0o755 });
  }
  return standIn;
}
