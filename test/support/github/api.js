// As much of GitHub's API as tillgreen uses. All that it knows is in one JSON file, which a test reads and changes.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

export const SERVER = 'http://github.localhost';
export const TOKEN = 'made-up-token-5d41402abc4b2a76';
export const NAME = 'acme/shop';

export function changeWorld(folder, change) {
  const file = path.join(folder, 'world.json');
  const world = JSON.parse(fs.readFileSync(file, 'utf8'));
  const result = change(world);
  fs.writeFileSync(file, JSON.stringify(world));
  return result;
}

const ok = (body, status = 200) => ({ status, headers: {}, body });
const failure = (status, message, more = {}) => ({ status, headers: {}, body: { message, ...more } });

/**
 * Each of the world's `troubles` is `{on, after, status, message, headers, isDone}`: once `after` requests that match
 * `on` have passed, the next fails. With `isDone`, it takes effect all the same.
 */
export function answer(folder, { method, url, body, token }) {
  return changeWorld(folder, (world) => {
    const name = `${method} ${url === '/graphql' ? /\w+ (\w+)/.exec(body.query)[1] : url}`;
    world.requests.push(name);
    if (token !== TOKEN || world.isLoggedOut) return failure(401, 'Bad credentials');
    const trouble = world.troubles.find((one) => new RegExp(one.on).test(name) && one.after-- === 0);
    const carryOut = () => (url === '/graphql' ? graphql(world, body) : rest(folder, world, method, url, body));
    if (!trouble) return carryOut();
    if (trouble.isDone) carryOut();
    return { ...failure(trouble.status, trouble.message), headers: trouble.headers ?? {} };
  });
}

const actor = (name) => name && { login: name.replace('[bot]', ''), __typename: name.endsWith(']') ? 'Bot' : 'User' };

function written(world, { body = '', author = 'writer', editor = null, isMinimized = false, createdAt = '2020' }) {
  const own = { viewerDidAuthor: author === world.viewer, isMinimized, createdAt };
  return { body, author: actor(author), editor: actor(editor), authorAssociation: 'MEMBER', ...own };
}

function link(world, target) {
  if (typeof target === 'string') return { number: 1, url: target, state: 'OPEN', stateReason: null };
  const { state = 'OPEN' } = world.issues.find(({ number }) => number === target);
  return { number: target, url: `${SERVER}/${NAME}/issues/${target}`, state };
}

function graphql(world, { query, variables }) {
  const page = (name, all, after) => {
    const [start, size] = [Number(after ?? 0), Number(new RegExp(`${name}\\(first: (\\d+)`).exec(query)?.[1] ?? 0)];
    const pageInfo = { hasNextPage: start + size < all.length, endCursor: `${start + size}` };
    return { pageInfo, nodes: all.slice(start, start + size) };
  };
  const shown = ({ subIssues = [], blockedBy = [], comments = [], ...issue }, after) => {
    const links = (all) => all.map((one) => link(world, one));
    const texts = comments.map((one) => written(world, one));
    return {
      ...link(world, issue.number),
      ...written(world, issue),
      title: issue.title,
      closings: { nodes: issue.lastClosed ? [{ createdAt: issue.lastClosed }] : [] },
      subIssues: page('subIssues', links(subIssues), after),
      blockedBy: page('blockedBy', links(blockedBy), after),
      comments: page('comments', texts, after),
    };
  };
  const found = (repository) => ok({ data: { repository } });
  const { filter, after, number, id } = variables;
  if (filter) {
    const open = world.issues.filter(
      ({ state = 'OPEN', labels = ['night'], milestone }) =>
        state === 'OPEN' &&
        (filter.labels ? labels.includes(filter.labels[0]) : `${milestone}` === filter.milestoneNumber),
    );
    const { pageInfo, nodes } = page('issues', open, after);
    return found({ issues: { pageInfo, nodes: nodes.map((issue) => shown(issue)) } });
  }
  if (query.includes('pullRequest(')) {
    const { state, isMerged, comments = [] } = world.pulls[number - 1001];
    const remarks = { comments: { nodes: comments.map((one) => written(world, one)) }, reviews: { nodes: [] } };
    return found({ pullRequest: { state: isMerged ? 'MERGED' : state.toUpperCase(), ...remarks } });
  }
  if (number !== undefined) {
    const issue = world.issues.find((one) => one.number === number);
    const errors = [{ type: 'NOT_FOUND', message: `Could not resolve to an Issue with the number of ${number}.` }];
    return issue ? found({ issue: shown(issue, after) }) : ok({ data: { repository: { issue: null } }, errors });
  }
  if (id) {
    world.pulls.find(({ node_id }) => node_id === id).draft = true;
    return ok({ data: {} });
  }
  if (query.includes('milestones(')) return found({ milestones: page('milestones', world.milestones, after) });
  // The real `gh` says which repository it has chosen among the remotes.
  const { owner = 'acme' } = variables;
  return found({
    url: `${SERVER}/${owner}/shop`,
    defaultBranchRef: { name: 'main' },
    viewerPermission: world.permission,
  });
}

export function tipAt(folder, repository, branch) {
  const args = [
    '-C',
    path.join(folder, `${repository}.git`),
    'rev-parse',
    '--quiet',
    '--verify',
    `refs/heads/${branch}`,
  ];
  return spawnSync('git', args, { encoding: 'utf8' }).stdout.trim();
}

function rest(folder, world, method, url, body) {
  const { pathname, searchParams } = new URL(url, SERVER);
  const [, , owner, name, kind, key] = pathname.split('/').map(decodeURIComponent);
  const tipOf = (label) => tipAt(folder, `${label.split(':')[0]}/shop`, label.split(':')[1]);
  if (!kind) return ok({ full_name: `${owner}/${name}` });
  if (kind === 'branches') return tipAt(folder, NAME, key) ? ok({}) : failure(404, 'Branch not found');
  if (kind === 'collaborators') {
    if (world.permission === 'READ') return failure(403, 'Must have push access to view collaborator permission.');
    return ok({ permission: world.writers.includes(key) ? 'write' : 'read' });
  }
  if (kind === 'issues') {
    const issue = world.issues.find(({ number }) => `${number}` === key);
    issue.comments = [...(issue.comments ?? []), { author: world.viewer, body: body.body }];
    return ok({}, 201);
  }
  const ofHead = (label) => world.pulls.filter(({ head }) => head.label === label);
  if (method === 'GET') {
    const pulls = ofHead(searchParams.get('head'));
    for (const { state, head } of pulls) if (state === 'open') head.sha = tipOf(head.label);
    return ok(pulls);
  }
  if (method === 'PATCH') return ok(Object.assign(world.pulls[key - 1001], body));
  const invalid = (message) => failure(422, 'Validation Failed', { errors: [{ message }] });
  if (!tipOf(body.head) || !tipAt(folder, NAME, body.base)) return invalid('No such head or base');
  if (body.body.length > 65_536) return invalid('Body is too long');
  if (body.draft && world.hasNoDrafts) return invalid('Draft pull requests are not supported in this repository.');
  if (ofHead(body.head).some(({ state }) => state === 'open')) return invalid('A pull request already exists');
  const number = 1001 + world.pulls.length;
  const own = { number, node_id: `PR${number}`, html_url: `${SERVER}/${NAME}/pull/${number}`, state: 'open' };
  world.pulls.push({ ...body, ...own, head: { label: body.head, sha: tipOf(body.head) } });
  return ok(world.pulls.at(-1), 201);
}
