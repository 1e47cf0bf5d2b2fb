import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import { z } from 'zod';
import { hasTask } from '../../engine/state.ts';
import { Refusal } from '../../errors.ts';
import { logOf, screenshotOf } from '../../journal/evidence.ts';
import type { Project } from '../../journal/project.ts';
import { packageRoot } from '../../packages/manifest.ts';
import { latestOf } from '../../views/activity.ts';
import type { Action, Reply } from '../../views/dashboard.ts';
import { ownPageOnly, withToken } from './access.ts';
import { activityPage, activitySummary, FIRST_ROWS } from './activity.ts';
import { personOnly } from './agents.ts';
import { explain, ProjectReader } from './project-reader.ts';
import { patchesView, queueView } from './review-view.ts';
import { steeringShapes } from './steering-shapes.ts';
import { streamViews } from './stream.ts';
import { taskView } from './task-view.ts';

/** The only files that are served by path. They hold no project data, so they need no token. */
const ASSETS = [
  ['/', 'index.html', 'text/html; charset=utf-8'],
  ['/app.js', 'app.js', 'text/javascript; charset=utf-8'],
  ['/highlight.js', 'highlight.js', 'text/javascript; charset=utf-8'],
  ['/app.css', 'app.css', 'text/css; charset=utf-8'],
  ['/icon.svg', 'icon.svg', 'image/svg+xml'],
] as const;

const MOST_ACTION_BYTES = 100_000;

const actionShape: z.ZodType<Action> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('answer'), question: z.string(), text: z.string() }),
  z.object({ type: z.literal('pause'), now: z.boolean() }),
  z.object({ type: z.literal('resume') }),
  z.object({ type: z.literal('approve'), task: z.string() }),
  z.object({ type: z.literal('amend'), task: z.string(), text: z.string() }),
  z.object({ type: z.literal('accept') }),
  ...steeringShapes,
  z.object({ type: z.literal('reject'), task: z.string(), reason: z.string().optional() }),
]);

interface RouteOptions {
  project: Project;
  goal: string | undefined;
  file: string | undefined;
  token: string;
  closing: AbortSignal;
  act(goal: string | undefined, action: Action): Promise<string>;
}

export function routes({ project, goal, file, token, closing, act }: RouteOptions): Hono {
  const reader = new ProjectReader(project, goal, file);
  const goalOf = (c: Context) => reader.goal(c.req.query('goal')) ?? missing('goal');
  const checkOf = (c: Context) => {
    const { folder, results } = goalOf(c);
    return [folder, results[Number(c.req.query('check'))] ?? missing('check')] as const;
  };
  const activityOf = (c: Context) => reader.activity(c.req.query('chat') ?? goalOf(c));
  const app = new Hono().use(ownPageOnly).use('/api/*', withToken(token));
  app.post('*', personOnly(reader));

  for (const [path, file, type] of ASSETS) {
    const text = readFileSync(join(packageRoot(), 'dist/web', file), 'utf8');
    app.get(path, (c) => c.body(text, 200, { 'Content-Type': type }));
  }
  app.get('/api/ping', (c) => c.json({ message: 'The token is right.' } satisfies Reply));
  app.get('/api/stream', (c) => streamViews(c, reader, closing));
  app.get('/api/sources', (c) => c.json(reader.sources()));
  app.get('/api/glance', async (c) => c.json(latestOf(await reader.preview(goalOf(c)), FIRST_ROWS)));
  app.get('/api/activity', async (c) => c.json(activitySummary(await activityOf(c), c.req.query())));
  app.get('/api/events', async (c) =>
    c.json(activityPage(await activityOf(c), c.req.query(), Number(c.req.query('page')))),
  );
  app.get('/api/layout', async (c) => c.json(await reader.layout(goalOf(c))));
  app.get('/api/timeline', (c) => c.json(goalOf(c).history.runs));
  app.get('/api/task', async (c) => {
    const [found, { task = '', turn }] = [goalOf(c), c.req.query()];
    if (!hasTask(found.state, task)) missing('task');
    return c.json(await taskView(reader, found, task, Number(turn)));
  });
  app.get('/api/queue', async (c) => c.json(await queueView(project, goalOf(c))));
  app.get('/api/patches', async (c) => c.json(await patchesView(project, goalOf(c), c.req.query())));
  app.get('/api/log', (c) => c.json(logOf(...checkOf(c)) ?? missing('log')));
  app.get('/api/screenshot', (c) =>
    c.body(screenshotOf(...checkOf(c)) ?? missing('screenshot'), 200, { 'Content-Type': 'image/png' }),
  );
  app.post('/api/action', bodyLimit({ maxSize: MOST_ACTION_BYTES, onError: tooLong }), async (c) => {
    const action = actionShape.safeParse(await c.req.json().catch(() => undefined));
    if (!action.success) throw new HTTPException(400, { message: 'That is no action.' });
    const found = c.req.query('goal') === undefined ? reader.goal(undefined) : goalOf(c);
    return c.json({ message: await act(found?.state.goal.id, action.data) } satisfies Reply);
  });

  return app
    .notFound(() => missing('page'))
    .onError((error, c) => {
      const status = error instanceof HTTPException ? error.status : error instanceof Refusal ? 409 : 500;
      return c.json({ message: explain(error) } satisfies Reply, status);
    });
}

function missing(what: string): never {
  throw new HTTPException(404, { message: `There is no such ${what}.` });
}

function tooLong(): never {
  throw new HTTPException(413, { message: `The text is longer than ${MOST_ACTION_BYTES / 1000} KB. Shorten it.` });
}
