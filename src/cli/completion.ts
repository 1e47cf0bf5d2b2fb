import type { Command } from 'commander';
import { plainText } from '../process/plain-text.ts';
import { oneLine, shorten } from '../text/text.ts';
import { wordsOfLine } from './completion/line.ts';
import { offerFor } from './completion/offer.ts';
import { scripts } from './completion/scripts.ts';
import { print } from './terminal.ts';

export function completion(shell: keyof typeof scripts): void {
  print(scripts[shell]);
}

/** Answers one of those scripts. The line comes in a variable, since no two shells pass an empty argument alike. */
export async function complete(program: Command): Promise<void> {
  const { candidates, paths = 'words' } = await offerFor(program, wordsOfLine(process.env.TILLGREEN_LINE ?? ''));
  const lines = candidates
    .filter(({ value }) => !/\p{Cc}/u.test(value))
    .map(({ value, description = '' }) => `${value}\t${shorten(oneLine(plainText(description)), 80)}`);
  print([paths, ...lines].join('\n'));
}
