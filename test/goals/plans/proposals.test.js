import { expect, test } from 'vitest';
import { commandsIn } from '../../../src/goals/plans/proposals.ts';

const found = (text) => commandsIn(text, (folder) => folder === 'web');

test.each([
  ['<automated>cd /Users/me/code/shop && mix test 2>&1 | tail -10</automated>', ['mix test']],
  ['<verify>\ncd /home/me/shop/web &amp;&amp; npx tsc --noEmit\n</verify>', ['cd web && npx tsc --noEmit']],
  ['Run: `pytest tests/a.py::test_b -v`\nExpected: PASS with no errors', ['pytest tests/a.py::test_b -v']],
  ['Run:\n```bash\ncd web\nnpm run lint # style\ngit commit -m x\n```', ['cd web && npm run lint']],
  ['- [ ] run `go test ./...` and `uv run ruff check .`', ['go test ./...', 'uv run ruff check .']],
  ['`test -f a.txt && echo OK || echo NO`', ['test -f a.txt']],
])('%j is proposed', (text, commands) => expect(found(text)).toEqual(commands));

test.each([
  'Run: `npm test -- a`\n\nExpected: FAIL, since nothing is there yet',
  'Run:\n```sh\nnpm test -- a\n```\nExpected: the test fails',
  'Run `npm test` and confirm that it fails',
  '<automated>MISSING — by eye</automated>',
  '<verify>npm test passes</verify>',
  'Create `ci.sh`:\n```sh\nnpm test\n```',
  '`npm run dev`, `vitest --watch`, `eslint --fix .`, `npm publish`',
  '`npm test | grep ok`, `npm test || true`, `npm test; rm x`, `npm test && rm x`, `npm test $(cat x)`',
  '`pytest /home/me/shop/a.py`, `cd ../other && npm test`, `pytest <file>`',
])('%j is not', (text) => expect(found(text)).toEqual([]));
