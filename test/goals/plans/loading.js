import { load } from '../files.js';

export const task = (id, more) => ({ id, title: `Task ${id}`, status: 'pending', dependencies: [], ...more });
export const story = (id, more) => ({ id, title: `Story ${id}`, passes: false, ...more });

const text = (content) => (content.constructor === Object ? JSON.stringify(content, null, 2) : content);
export const loadTasks = (content, overrides) => load(text(content), { name: 'tasks.json', overrides });
export const loadPrd = (content, overrides) => load(text(content), { name: 'prd.json', overrides });

/** Each task on a line: `id (status or kind) needs a,b after c`. */
export const graph = ({ tasks }) =>
  tasks.map(({ id, status, nature, dependsOn, after }) =>
    [
      id,
      (status ?? nature) && `(${status ?? nature})`,
      dependsOn.length > 0 && `needs ${dependsOn}`,
      after.length > 0 && `after ${after}`,
    ]
      .filter(Boolean)
      .join(' '),
  );
