import { ASKED, askUser, outboxAt } from '../commands/for-agents/ask.ts';
import { seatHere } from './seat-here.ts';
import { print } from './terminal.ts';

export function ask(
  text: string,
  { option, recommend, task }: { option?: string[]; recommend?: string; task?: string },
): void {
  askUser({ text, options: option, recommend, task }, () => process.env.TILLGREEN_OUTBOX ?? outboxAt(seatHere(), task));
  print(ASKED);
}
