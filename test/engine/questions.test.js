import { expect, test } from 'vitest';
import { isBareYes } from '../../src/engine/questions.ts';

test.for(['yes', 'LGTM!', 'approve it', 'ok, approve', 'Looks good to me', "that's fine", 'go ahead', '批准', '👍'])(
  '"%s" agrees, and so rejects nothing',
  (answer) => expect(isBareYes(answer)).toBe(true),
);

test.for([
  'approve',
  'Approved.',
  'no',
  'not good',
  'I do not approve',
  'good idea, wrong rate',
  '不同意',
  'change it',
])('"%s" is an answer', (answer) => expect(isBareYes(answer)).toBe(false));
