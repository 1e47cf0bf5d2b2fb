// Gives a sandbox a repository on a stand-in for GitHub.
import fs from 'node:fs';
import path from 'node:path';
import { until } from '../plain-sandbox.js';
import { changeWorld, NAME, SERVER, TOKEN } from './api.js';

export class StandIn {
  /** `origin` is a copy of the sandbox's repository as it stands, and `gh` is a script. */
  constructor(box, world = {}) {
    this.box = box;
    // In the temporary folder, so that it can be written from inside a sandbox too.
    this.folder = path.join(box.tmp, 'github');
    this.remote = this.copy(NAME);
    const defaults = { viewer: 'writer', permission: 'WRITE', writers: ['writer'] };
    const empty = { issues: [], milestones: [], pulls: [], troubles: [], requests: [] };
    box.write({ [path.join(this.folder, 'world.json')]: { ...defaults, ...empty, ...world } });
    box.git('remote', 'add', 'origin', this.remote);
    box.program('gh', `exec node '${path.join(import.meta.dirname, 'scripted-gh.js')}' '${this.folder}' "$@"`);
  }

  copy(name) {
    const folder = path.join(this.folder, `${name}.git`);
    this.box.git('clone', '--quiet', '--bare', '--single-branch', '.', folder);
    return folder;
  }

  /** From here on it is reached over HTTP, by the `gh` at `program`. Gives what a process needs to log in. */
  async serve(program) {
    const { box } = this;
    const { seen } = box.start(['node', path.join(import.meta.dirname, 'server.js'), this.folder]);
    const proxy = `http://127.0.0.1:${await until(() => seen.stdout.trim())}`;
    fs.rmSync(path.join(box.bin, 'gh'));
    fs.symlinkSync(program, path.join(box.bin, 'gh'));
    box.git('remote', 'set-url', 'origin', `${SERVER}/${NAME}.git`);
    const quiet = { GH_NO_UPDATE_NOTIFIER: '1', GH_TELEMETRY: '0' };
    Object.assign(box.env, quiet, { GH_HOST: 'github.localhost', http_proxy: proxy, https_proxy: proxy });
    return {
      GH_TOKEN: TOKEN,
      GIT_CONFIG_COUNT: '1',
      GIT_CONFIG_KEY_0: 'http.extraHeader',
      GIT_CONFIG_VALUE_0: `Authorization: Basic ${btoa(`x-access-token:${TOKEN}`)}`,
    };
  }

  change(change) {
    return changeWorld(this.folder, change);
  }

  get pulls() {
    return this.change(({ pulls }) => pulls);
  }

  issue(number, change = (issue) => issue) {
    return this.change(({ issues }) => change(issues.find((one) => one.number === number)));
  }

  comment(number, author, body) {
    this.issue(number, (issue) => Object.assign(issue, { comments: [...(issue.comments ?? []), { author, body }] }));
  }

  fail(trouble) {
    this.change(({ troubles }) => troubles.push({ after: 0, ...trouble }));
  }

  git(...args) {
    return this.box.git('-C', this.remote, ...args);
  }

  /** The files that a pull request changes. */
  filesOf({ head }) {
    return this.git('diff', '--name-only', `main...${head.label.split(':')[1]}`).split('\n');
  }

  /** By open pull request, the issues that it closes. */
  closing() {
    const open = this.pulls.filter(({ state }) => state === 'open');
    return open.map(({ body }) => closedBy(body)).sort(([a], [b]) => a - b);
  }

  /** Squashes the pull request that closes `issue` into main, and closes its issues, as GitHub would. */
  squash(issue) {
    const pull = this.pulls.findLast(({ body }) => closedBy(body).includes(issue));
    const branch = pull.head.label.split(':')[1];
    const messages = this.git('log', '--reverse', '--format=* %B', `main..${branch}`);
    const tree = this.git('merge-tree', '--write-tree', 'main', branch);
    const message = `${pull.title} (#${pull.number})\n\n${messages}`;
    this.git('update-ref', 'refs/heads/main', this.git('commit-tree', '-p', 'main', '-m', message, tree));
    this.change(({ pulls, issues }) => {
      Object.assign(pulls[pull.number - 1001], { state: 'closed', isMerged: true });
      for (const one of issues)
        if (closedBy(pull.body).includes(one.number))
          Object.assign(one, { state: 'CLOSED', lastClosed: `${pull.number + 1020}` });
    });
  }
}

export function closedBy(text) {
  return [...text.matchAll(/\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+#(\d+)/gi)].map(([, number]) =>
    Number(number),
  );
}

/** Issues 1, 2, … with the label `night`, each with what its entry adds. */
export const issuesOf = (...entries) =>
  entries.map((more, at) => ({ number: at + 1, title: `Write file ${at + 1}`, ...more }));
