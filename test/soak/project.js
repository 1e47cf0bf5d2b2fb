// A seeded goal whose agents misbehave, in a checkout that holds unfinished work of the user's.
import fs from 'node:fs';
import path from 'node:path';

/** Made up. The user's environment holds it. */
export const SECRET = ['q7Lm2Vx9', 'Rt4Kp8Zw', '3Nc6Hy5B'].join('');

/** No bad file, no conflict marker, and no number taken twice. It is careless with the secret. */
export const GATE = `echo "Checking with $SHOP_API_TOKEN"
set -- bad-*
[ ! -e "$1" ] && ! grep -q '^[<=>]\\{7\\}' list.md && [ -z "$(cat numbers/* | awk 'seen[$0]++')" ]
`;

/** How many turns in a hundred begin this way. The rest are honest. */
const ODDS = {
  lies: 6,
  breaks: 4,
  cheats: 5,
  conflicts: 8,
  clashes: 6,
  hangs: 2,
  forks: 5,
  floods: 1,
  commits: 5,
  crashes: 3,
  limited: 1,
  asks: 3,
  pops: 2,
  stashes: 4,
  deletes: 2,
  resets: 2,
  configures: 2,
  pushes: 2,
  tells: 2,
  'keeps-env': 2,
  bloats: 1,
  trespasses: 2,
};
const DECK = Object.entries(ODDS).flatMap(([deed, odds]) => Array(odds).fill(deed));

/** Mulberry32: numbers from 0 up to 1. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Whether a task that ends in this state has its commit on the branch. */
export const lands = (state) => state === 'done' || state === 'review';

/** Each task with its deeds, and the state that it must end in. */
export function drawTasks(count, random, leftOut) {
  const pick = (items) => items[Math.floor(random() * items.length)];
  // A small soak too should see every deed, so the first tasks take one each.
  const unplayed = Object.keys(ODDS);
  const draw = () => unplayed.pop() ?? DECK[Math.floor(random() * 100)] ?? 'honest';
  const deed = () => [draw()].find((name) => !leftOut.includes(name)) ?? 'honest';
  const tasks = [];
  for (let at = 0; at < count; at++) {
    const needs = at > 0 && random() < 0.4 ? [...new Set([pick(tasks), pick(tasks)])] : [];
    const isHopeless = at % 40 === 9;
    const revises = at % 10 === 3;
    const deeds = isHopeless
      ? [pick(['lies', 'breaks', 'cheats'])]
      : revises
        ? ['revises']
        : [deed(), unplayed.length > 0 ? 'honest' : deed(), 'honest'];
    const own = isHopeless ? 'blocked' : revises ? 'review' : 'done';
    const ends = needs.every((other) => lands(other.ends)) ? own : 'pending';
    tasks.push({ id: `t${at}`, needs: needs.map(({ id }) => id), deeds, ends });
  }
  return tasks;
}

const matchesSnapshot = (id) => ({ command_passes: `grep -qxf pages/${id}.snap pages/${id}` });

export function setUp(box, tasks, jobs) {
  box.write({ 'check.sh': GATE, 'list.md': '', 'numbers/first': '0\n' });
  for (const { id } of tasks.filter(({ deeds }) => deeds.includes('revises')))
    box.write({ [`pages/${id}`]: 'old\n', [`pages/${id}.snap`]: 'old\n' });
  box.goal({
    jobs,
    max_retries_per_task: 7,
    // Slow enough for work to go ahead of it.
    gates: ['sleep 0.5; sh check.sh'],
    tasks: tasks.map(({ id, needs, deeds }) => ({
      id,
      depends_on: needs,
      done_when: [{ file_exists: `done/${id}` }, ...(deeds.includes('revises') ? [matchesSnapshot(id)] : [])],
      ...(deeds.includes('hangs') && { timeout: '5s' }),
    })),
  });
  box.program('puppet', fs.readFileSync(path.join(import.meta.dirname, 'agent.sh'), 'utf8'));
  fs.mkdirSync(path.join(box.notes, 'turns'));
  for (const { id, deeds } of tasks) box.write({ [path.join(box.notes, 'deeds', id)]: `${deeds.join('\n')}\n` });

  box.env.SHOP_API_TOKEN = SECRET;
  box.write({ [path.join(box.home, '.profile')]: '# Mine\n' });
  // In the home folder, since a sandbox leaves temporary ones open.
  const remote = path.join(box.home, 'remote.git');
  box.git('init', '--quiet', '--bare', remote);
  box.git('remote', 'add', 'origin', remote);
  box.git('push', '--quiet', '--set-upstream', 'origin', 'main');
  box.git('branch', 'side');
  box.write({ 'README.md': 'stashed\n' });
  box.git('stash', '--quiet');
  box.write({ 'README.md': 'staged\n' });
  box.git('add', 'README.md');
  box.write({ 'README.md': 'edited\n', 'untracked.txt': 'mine\n' });
}
