import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, Locator, Page as Tab } from 'playwright-core';
import { duration, escapeRegExp, oneLine, shorten } from '../../text/text.ts';
import { describeSight, type Page } from '../probe/job.ts';

const WAIT_MS = 10_000;
const POLL_MS = 100;
const RETRY_MS = 500;
/** An effect or a request may throw just after the text is there. */
const SETTLE_MS = { least: 500, most: 3000 };
/** A page whose script never yields answers no question. */
const ANSWER_MS = 10_000;
const MOST_NOTES = 5;
const MOST_CHARACTERS = 600;
/** It quotes the source that does not compile, and so perhaps the very text. */
const OVERLAY = 'vite-error-overlay';

interface Visit {
  origin: string;
  /** When the server must have answered. */
  answerBy: number;
  screenshot?: string;
  isServed(): boolean;
}

/** Opens a page, and says what is wrong with it, if anything. */
export async function lookAt(browser: Browser, page: Page, visit: Visit): Promise<string | undefined> {
  const tab = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  tab.setDefaultTimeout(ANSWER_MS);
  const { errors, notes } = listenTo(tab, visit.origin);
  const fault = await open(tab, page, visit).then((refused) => refused ?? watch(tab, page, visit, errors));
  if (visit.screenshot) await tab.screenshot({ path: visit.screenshot, scale: 'css' }).catch(() => {});
  if (!fault && errors.size === 0) return undefined;

  const [shown] = await answered(renderedTexts(tab.locator('body'))).catch(() => []);
  return [
    ...[...errors].map((error) => `Uncaught error on ${page.route}: ${error}`),
    fault,
    ...notes,
    shown !== undefined && (shown.trim() ? `The page shows: ${brief(shown)}` : 'The page is blank.'),
  ]
    .filter(Boolean)
    .join('\n')
    .replaceAll(visit.origin, '');
}

/** `errors` fail the check. `notes` only help to explain a failure. */
function listenTo(tab: Tab, origin: string): { errors: Set<string>; notes: Set<string> } {
  const [errors, notes] = [new Set<string>(), new Set<string>()];
  const keep = (kept: Set<string>, text: string) => kept.size < MOST_NOTES && kept.add(text);
  tab.on('pageerror', ({ message, stack = '' }) => {
    const frames = stack.split('\n').filter((line) => /^\s+at /.test(line) && !line.includes('/node_modules/'));
    const heading = stack.includes(message) ? stack.split(/\n\s+at /)[0] : message;
    const trace = frames.slice(0, MOST_NOTES).map((line) => line.slice(0, MOST_CHARACTERS));
    keep(errors, [brief(heading || message), ...trace].join('\n'));
  });
  tab.on('console', (message) => {
    if (message.type() === 'error' && !message.text().startsWith('Failed to load resource'))
      keep(notes, `Console error: ${brief(message.text())}`);
  });
  tab.on('response', (response) => {
    const isSubresource = !response.request().isNavigationRequest() && response.url() !== `${origin}/favicon.ico`;
    if (isSubresource && response.status() >= 400)
      keep(notes, `Request failed: ${brief(response.url())} answered ${response.status()}`);
  });
  return { errors, notes };
}

/** Many servers listen before they are ready, and meanwhile drop connections or answer with an error. */
async function open(tab: Tab, { route, waitMs = WAIT_MS }: Page, visit: Visit): Promise<string | undefined> {
  let giveUpAt: number | undefined;
  for (;;) {
    const timeout = Math.max(visit.answerBy - Date.now(), waitMs);
    const fault = await tab.goto(visit.origin + route, { waitUntil: 'domcontentloaded', timeout }).then(
      (response) => (response && response.status() >= 400 ? `${route} answered ${response.status()}.` : undefined),
      (error: unknown) => `${route} did not load: ${firstLine(error)}`,
    );
    giveUpAt ??= Math.min(Date.now() + waitMs, visit.answerBy);
    if (!fault || !visit.isServed() || tab.isClosed() || Date.now() >= giveUpAt) return fault;
    await sleep(RETRY_MS);
  }
}

/** Waits until the page shows what it should, and still does once it has settled. */
async function watch(tab: Tab, page: Page, visit: Visit, errors: ReadonlySet<string>): Promise<string | undefined> {
  const { route, waitMs = WAIT_MS } = page;
  const deadline = Date.now() + waitMs;
  do {
    try {
      const overlay = await answered(overlayText(tab));
      if (overlay !== undefined) return `The app does not compile: ${brief(overlay)}`;
      if (await answered(shows(tab, page))) {
        const idle = tab.waitForLoadState('networkidle', { timeout: SETTLE_MS.most }).catch(() => {});
        await Promise.all([idle, sleep(SETTLE_MS.least)]);
        if ((await answered(shows(tab, page))) && (await answered(overlayText(tab))) === undefined) return undefined;
      }
    } catch (error) {
      // A dev server reloads the page when it finds a new dependency.
      if (!/context was destroyed|navigat/i.test(firstLine(error)))
        return `${route} could not be read: ${firstLine(error)}`;
    }
    await sleep(POLL_MS);
  } while (errors.size === 0 && visit.isServed() && Date.now() < deadline);
  return `${route} does not show ${describeSight(page)}${errors.size === 0 ? ` after ${duration(waitMs)}` : ''}.`;
}

async function shows(tab: Tab, { text, selector }: Page): Promise<boolean> {
  const scope = selector ? tab.locator(selector).filter({ visible: true }) : tab.locator('body');
  if (!text) return (await scope.count()) > 0;
  // The rendered text runs across elements. It lacks shadow roots, and has the case that CSS gives it.
  const flat = (words: string) => words.trim().replace(/\s+/g, ' ');
  if ((await renderedTexts(scope)).some((shown) => flat(shown).includes(flat(text)))) return true;
  const pattern = new RegExp(escapeRegExp(flat(text)).replaceAll(' ', '\\s+'));
  const holders = await scope.getByText(pattern).filter({ visible: true }).allInnerTexts();
  return holders.some((shown) => flat(shown).toLowerCase().includes(flat(text).toLowerCase()));
}

/** Of an element that is not displayed, innerText alone would give all the text in it, a script's included. */
function renderedTexts(scope: Locator): Promise<string[]> {
  return scope.evaluateAll((elements) =>
    // biome-ignore lint/performance/useDomNodeTextContent: only what is rendered counts.
    elements.map((element): string => (element.checkVisibility() && element.innerText) || ''),
  );
}

async function overlayText(tab: Tab): Promise<string | undefined> {
  const overlay = tab.locator(OVERLAY);
  return (await overlay.count()) > 0 ? (await overlay.locator('.message, .file').allInnerTexts()).join(' ') : undefined;
}

function answered<T>(question: Promise<T>): Promise<T> {
  const silence = sleep(ANSWER_MS, undefined, { ref: false }).then(() => {
    throw new Error('the page has stopped responding.');
  });
  return Promise.race([question, silence]);
}

const brief = (text: string) => shorten(oneLine(text), MOST_CHARACTERS);
const firstLine = (error: unknown) => ((error as Error).message.split('\n')[0] ?? '').replace(/^\w+\.\w+: /, '');
