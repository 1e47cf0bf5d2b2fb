import { readExpenses } from './expenses.js';
import { formatAmount } from './money.js';
import { settle } from './settle.js';

export function report(text) {
  const lines = settle(readExpenses(text)).map(({ from, to, cents }) => `${from} pays ${to} €${formatAmount(cents)}`);
  return lines.join('\n') || 'Everyone is even.';
}
