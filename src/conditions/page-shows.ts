import { Refusal } from '../errors.ts';
import { matches } from '../files/globs.ts';
import { duration, globs, text } from '../parsing/fields.ts';
import { about, convert, mapping, optional } from '../parsing/shapes.ts';
import { runCommand } from './command.ts';
import { conditionType } from './condition.ts';
import type { Page } from './probe/job.ts';
import { describeSight, probe } from './probe/job.ts';

const LAUNCH_MS = 120_000;

const route = convert(text, (value, refuse) =>
  /^(?:[a-z][a-z\d+.-]*:\/\/|[\\/]{2})/i.test(value)
    ? refuse('must be the path of a page, such as /orders, and not a whole address')
    : value.replace(/^\/?/, '/'),
);

const describe = (page: Page) => `${describeSight(page)} at ${page.route}, served by ${page.start}`;

export const pageShows = conditionType({
  kind: 'page_shows',
  help: 'The app, opened in a browser, shows a text or an element.',
  schema: convert(
    mapping({
      start: about(text, 'The command that serves the app on $PORT.'),
      path: optional(route, 'The page. Default: /.'),
      text: optional(text, 'Text that must be visible.'),
      selector: optional(text, 'An element that must be visible. With text, it must hold that text.'),
      start_timeout: optional(duration, 'How long the app may take to listen and answer. Default: 60s.'),
      wait: optional(duration, 'How long the text or element may take to appear. Default: 10s.'),
      timeout: optional(duration, 'Overrides check_timeout.'),
      inputs: optional(globs, 'It is checked again only when a landing touches these. Default: at every landing.'),
    }),
    ({ start, path = '/', text, selector, start_timeout, wait, timeout, inputs }, refuse) => {
      if (!text && !selector) return refuse('needs "text" or "selector"');
      const times = { startTimeoutMs: start_timeout, waitMs: wait, timeoutMs: timeout };
      return { start, route: path, text, selector, ...times, inputs };
    },
  ),
  describe: (page) => describe(page),
  check: (page, { root, run }) =>
    run(probe(`page_shows: ${describe(page)}`, { kind: 'page', page, root }), page.timeoutMs),
  // Any file may end up on a page, so only the goal can say that one does not.
  isTouchedBy: ({ inputs }, changed) => !inputs?.length || matches(changed, inputs),
  // Finding a browser is not enough: it may lack a library, or be a stub that only says how to install one.
  async admit(_, root, env) {
    const { cause } = await runCommand(probe('browser', { kind: 'browser', root }), {
      cwd: root,
      env,
      timeoutMs: LAUNCH_MS,
    });
    if (cause?.type === 'refused') throw new Refusal(cause.message, cause.hint);
    if (cause) throw new Refusal('page_shows needs a browser, and it did not start.');
  },
  shellCommand: ({ start }) => start,
  runsCode: true,
});
