import { posix, win32 } from 'node:path';
import type { Env } from '../../process/environment.ts';

/** The names that Chromium and its kin have on a PATH. */
export const BROWSER_NAMES = [
  'google-chrome-stable',
  'google-chrome',
  'chromium',
  'chromium-browser',
  'microsoft-edge',
  'brave-browser',
  'chrome',
  'msedge',
];

/** Where their installers put them. */
export function browserPlaces(platform: NodeJS.Platform, env: Env): string[] {
  if (platform === 'darwin') {
    const folders = ['/Applications', ...(env.HOME ? [posix.join(env.HOME, 'Applications')] : [])];
    return ['Google Chrome', 'Chromium', 'Microsoft Edge', 'Brave Browser'].flatMap((name) =>
      folders.map((folder) => `${folder}/${name}.app/Contents/MacOS/${name}`),
    );
  }
  if (platform === 'win32') {
    const folders = Object.entries(env).flatMap(([name, value]) =>
      /^(?:LOCALAPPDATA|ProgramFiles(?:\(x86\))?)$/i.test(name) ? [value] : [],
    );
    return [
      'Google/Chrome/Application/chrome.exe',
      'Chromium/Application/chrome.exe',
      'Microsoft/Edge/Application/msedge.exe',
      'BraveSoftware/Brave-Browser/Application/brave.exe',
    ].flatMap((file) => folders.map((folder) => win32.join(folder, file)));
  }
  return ['/opt/google/chrome/chrome', '/usr/bin/chromium', '/snap/bin/chromium', '/opt/microsoft/msedge/msedge'];
}
