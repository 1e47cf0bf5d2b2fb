import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Browser, BrowserType } from 'playwright-core';
import { Refusal } from '../../errors.ts';
import { findPeer } from '../../packages/manifest.ts';
import { type Env, findProgram } from '../../process/environment.ts';
import { BROWSER_NAMES, browserPlaces } from './find-browser.ts';

const LAUNCH_MS = 60_000;
const MOST_LOG_LINES = 8;
const GET_ONE =
  'Install Chrome, Chromium or Edge, or run `npx playwright-core install --with-deps chromium`; or set TILLGREEN_BROWSER to the path of one.';

/** Starts the first browser on this machine that will start, headless and with an empty profile. */
export async function launchBrowser(root: string, env: Env): Promise<Browser> {
  const chromium = loadPlaywright(root);
  const chosen = env.TILLGREEN_BROWSER;
  const places = chosen
    ? [findProgram(chosen, env) ?? chosen]
    : [
        env.CHROME_PATH,
        env.CHROME_BIN,
        chromium.executablePath(),
        ...BROWSER_NAMES.map((name) => findProgram(name, env)),
        ...browserPlaces(process.platform, env),
      ];
  let fault: string | undefined;
  for (const executablePath of new Set(places)) {
    if (!executablePath || !existsSync(executablePath)) continue;
    try {
      const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
      return await chromium.launch({ executablePath, args: ['--disable-quic'], timeout: LAUNCH_MS, ...signals });
    } catch (error) {
      const said = new Set(String(error).match(/(?<=\[err\] ).*/g) ?? String(error).split('\n', 1));
      fault ??= [`${executablePath} does not start:`, ...[...said].slice(0, MOST_LOG_LINES)].join('\n');
    }
  }
  fault ??= chosen ? `TILLGREEN_BROWSER names ${chosen}, which does not exist.` : 'none was found.';
  throw new Refusal(`page_shows needs a browser, and ${fault}`, GET_ONE);
}

function loadPlaywright(root: string): BrowserType {
  // Under pnpm, a project that has Playwright's test runner cannot see the core beneath it.
  const file = findPeer('playwright-core', root) ?? findPeer('playwright', root) ?? findPeer('@playwright/test', root);
  if (!file) {
    throw new Refusal(
      'page_shows needs playwright-core, which is not installed.',
      'Install it in this project with `npm install --save-dev playwright-core`, or beside a global tillgreen with `npm install --global playwright-core`.',
    );
  }
  return createRequire(file)(file).chromium;
}
