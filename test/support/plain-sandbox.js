// A throwaway repository, HOME and PATH in which a test or a benchmark drives the built program. It needs no Vitest.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const packageRoot = path.resolve(import.meta.dirname, '../..');
const programs = JSON.parse(fs.readFileSync(path.join(packageRoot, 'package.json'), 'utf8')).bin;

/** The only outside programs that a test can reach, so that it never starts an agent that happens to be installed. */
const tools =
  `awk basename bash bwrap cat chmod cp cut dirname env false find git grep head ln ls make mkdir mkfifo mv npm
  printf ps pwd readlink rm sed seq setsid sh sleep sort tail tee test touch tr true uname wc yes`.split(/\s+/);

export function findProgram(name) {
  return process.env.PATH.split(path.delimiter)
    .map((folder) => path.join(folder, name))
    .find((file) => fs.existsSync(file));
}

/** A task that is done when <id>.txt exists. */
export const fileTask = (id, more = {}) => ({ id, done_when: [{ file_exists: `${id}.txt` }], ...more });

/** Resolves once `holds()` returns something true. */
export async function until(holds, minutes = 1) {
  for (const end = Date.now() + minutes * 60_000; ; await sleep(20)) {
    const value = await holds();
    if (value) return value;
    assert.ok(Date.now() < end, `Waited ${minutes} min for ${holds}`);
  }
}

export function isAlive(pid) {
  return /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid).trim()], { encoding: 'utf8' }).stdout.trim());
}

export class Sandbox {
  #children = [];

  /** `label` becomes part of every path in it. */
  constructor(label = 'test') {
    this.root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), `tillgreen-${label}-`)));
    for (const name of ['repo', 'home', 'bin', 'notes', 'tmp']) {
      this[name] = path.join(this.root, name);
      fs.mkdirSync(this[name]);
    }
    fs.symlinkSync(process.execPath, path.join(this.bin, 'node'));
    for (const name of tools) {
      const file = findProgram(name);
      if (file) fs.symlinkSync(file, path.join(this.bin, name));
    }
    for (const [name, file] of Object.entries(programs))
      this.program(name, `exec node '${path.join(packageRoot, file)}' "$@"`);
    fs.writeFileSync(path.join(this.home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.invalid\n');
    this.env = {
      PATH: this.bin,
      HOME: this.home,
      TMPDIR: this.tmp,
      NOTES: this.notes,
      LANG: 'C.UTF-8',
      GIT_CONFIG_NOSYSTEM: '1',
      npm_config_update_notifier: 'false',
    };
    this.git('init', '--quiet', '--initial-branch=main');
    this.commit({ 'README.md': 'start\n' });
  }

  /** Puts a shell script on the PATH. */
  program(name, script) {
    fs.rmSync(path.join(this.bin, name), { force: true });
    fs.writeFileSync(path.join(this.bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }

  path(name) {
    return path.resolve(this.repo, name);
  }

  /** Writes `{path: content}`. Objects are written as JSON. */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
      const isText = typeof content === 'string' || Buffer.isBuffer(content);
      fs.writeFileSync(this.path(name), isText ? content : `${JSON.stringify(content, null, 2)}\n`);
    }
  }

  read(name) {
    return this.exists(name) ? fs.readFileSync(this.path(name), 'utf8') : undefined;
  }

  exists(name) {
    return fs.existsSync(this.path(name));
  }

  commit(files) {
    this.write(files);
    this.git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '--message', 'By the user');
  }

  /** Commits goal.yaml, with the id `g`. */
  goal({ tasks, ...settings }) {
    this.commit({
      'goal.yaml': { id: 'g', ...settings, tasks: tasks.map((task) => ({ title: `Do ${task.id}`, ...task })) },
    });
  }

  /**
   * Makes the agent that `run` uses from shell lines. They see $T (task), $N (attempt) and $ROLE, and can call
   * `signal NAME` and `await NAME` to meet the test or another agent.
   */
  agent(script) {
    this.program(
      'puppet',
      `T=$TILLGREEN_TASK N=$TILLGREEN_ATTEMPT ROLE=$TILLGREEN_ROLE
signal() { echo $$ >"$NOTES/.$1.$$"; mv "$NOTES/.$1.$$" "$NOTES/$1"; }
await() { until [ -e "$NOTES/$1" ]; do [ -d "$NOTES" ] || exit 1; sleep 0.02; done; }
cat >"$NOTES/prompt-$T-$N"
echo "$T" >>"$NOTES/calls"
${script}`,
    );
  }

  note(name) {
    return this.read(path.join(this.notes, name));
  }

  signal(name) {
    this.write({ [path.join(this.notes, name)]: '' });
  }

  /** Waits for an agent's `signal NAME`, and gives its process id. */
  async signalled(name) {
    return Number(await until(() => this.note(name)));
  }

  /** The tasks that the agent was started for, in order. */
  calls() {
    return (this.note('calls') ?? '').split('\n').filter(Boolean);
  }

  prompt(task, attempt = 1) {
    return this.note(`prompt-${task}-${attempt}`);
  }

  exec([program, ...args], { cwd = this.repo, env, input = '', timeout = 110_000 } = {}) {
    const options = { cwd, env: { ...this.env, ...env }, input, encoding: 'utf8', maxBuffer: 1 << 28 };
    const { status, stdout, stderr, error } = spawnSync(program, args, {
      ...options,
      timeout,
      killSignal: 'SIGKILL',
    });
    if (error && error.code !== 'EPIPE') throw error;
    return { code: status, stdout, stderr, output: stdout + stderr };
  }

  /** Starts a program without waiting. `seen` grows as it prints, and `ended` resolves as `exec` returns. */
  start([program, ...args], { cwd = this.repo, env, input = '' } = {}) {
    const child = spawn(program, args, { cwd, env: { ...this.env, ...env } });
    const seen = { stdout: '', stderr: '', output: '' };
    for (const stream of ['stdout', 'stderr']) {
      child[stream].setEncoding('utf8').on('data', (text) => {
        seen[stream] += text;
        seen.output += text;
      });
    }
    child.stdin.on('error', () => {}).end(input);
    this.#children.push(child);
    const ended = new Promise((resolve) => child.on('close', (code, signal) => resolve({ code, signal, ...seen })));
    return { child, seen, ended };
  }

  git(...args) {
    const { code, stdout, stderr } = this.exec(['git', ...args]);
    if (code !== 0) throw new Error(`git ${args.join(' ')}: ${stderr}`);
    return stdout.trim();
  }

  /** Runs tillgreen and asserts its exit code. */
  cli(code, args, options) {
    const result = this.exec(['tillgreen', ...args], options);
    const account = `tillgreen ${args.join(' ')} exited with ${result.code}, not ${code}\n${result.output.slice(-3000)}`;
    assert.equal(result.code, code, account);
    return result;
  }

  /** Runs goal.yaml with the agent, and asserts the exit code. */
  run(code, ...flags) {
    return this.cli(code, ['run', 'goal.yaml', '--agent-command', 'puppet', ...flags]);
  }

  startRun(...flags) {
    return this.start(['tillgreen', 'run', 'goal.yaml', '--agent-command', 'puppet', ...flags]);
  }

  status() {
    return JSON.parse(this.cli(0, ['status', '--json']).stdout);
  }

  task(id) {
    return this.status().tasks.find((task) => task.id === id);
  }

  states() {
    return Object.fromEntries(this.status().tasks.map((task) => [task.id, task.state]));
  }

  /** A file's text on the run's branch, or undefined. */
  landed(name, ref = 'tillgreen/g') {
    const { code, stdout } = this.exec(['git', 'show', `${ref}:${name}`]);
    return code === 0 ? stdout : undefined;
  }

  /** The values of a trailer on the run's branch, oldest first. */
  trailers(key = 'Tillgreen-Task') {
    const log = this.git('log', '--reverse', `--format=%(trailers:key=${key},valueonly)`, 'main..tillgreen/g');
    return log.split('\n').filter(Boolean);
  }

  /** The worktrees that lie in the state folder, and any that the repository lists. */
  worktrees() {
    const list = (folder) =>
      fs.existsSync(folder) ? fs.readdirSync(folder).map((name) => path.join(folder, name)) : [];
    const ours = list(path.join(this.home, '.local/state/tillgreen')).flatMap(list);
    const linked = [...this.git('worktree', 'list', '--porcelain').matchAll(/^worktree (.*)$/gm)].slice(1);
    return [...ours.filter((folder) => /^w\d+$/.test(path.basename(folder))), ...linked.map(([, folder]) => folder)];
  }

  remove() {
    for (const child of this.#children) child.kill('SIGKILL');
    // A process that is still ending may add a file. Node's own retries do not list the folder again, so we do.
    for (let triesLeft = 5; ; triesLeft--) {
      try {
        return fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
      } catch (error) {
        if (error.code !== 'ENOTEMPTY' || triesLeft === 0) throw error;
      }
    }
  }
}
