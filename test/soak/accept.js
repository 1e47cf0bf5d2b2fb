// The morning of a user who approves nothing.
import path from 'node:path';

/** Rejects what is in review, and accepts the rest. Gives the tasks that were taken, and every broken promise. */
export function acceptUnapproved(box) {
  const faults = [];
  const tillgreen = (...args) => box.exec(['tillgreen', ...args], { timeout: 900_000 });
  const having = (wanted) => box.status().tasks.flatMap(({ id, state }) => (state === wanted ? id : []));
  const base = box.git('rev-parse', 'main');
  const hasMoved = () => box.git('rev-parse', 'main') !== base;

  let reviews = having('review');
  if (reviews.length > 0 && (tillgreen('accept').code !== 2 || hasMoved())) faults.push('`accept` took work in review');
  // The latest first, so that fewer commits have to be replayed.
  for (; reviews.length > 0 && faults.length === 0; reviews = having('review')) {
    const { code, output } = tillgreen('reject', reviews.at(-1));
    if (code !== 0) faults.push(`\`reject ${reviews.at(-1)}\` exited with ${code}: ${output.slice(-1000)}`);
  }
  const taken = having('done');
  if (taken.length === 0) return { taken, faults };
  const { code, output } = tillgreen('accept');
  if (code !== 0 || !hasMoved())
    faults.push(`\`accept\` took nothing, and exited with ${code}: ${output.slice(-1000)}`);
  return { taken, faults };
}

/** A fresh clone of the user's branch. */
export function cloneOf(box) {
  const clone = path.join(box.root, 'accepted');
  box.git('clone', '--quiet', '--branch', 'main', '.', clone);
  return clone;
}
