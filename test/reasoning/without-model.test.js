import { expect, test } from 'vitest';
import { ReActOrchestrator } from '../../src/reasoning/orchestrator.ts';

const withTools = (options) =>
  new ReActOrchestrator({ env: {}, ...options })
    .registerTool('notes', ({ query }) => `notes on ${query.length}`, { keywords: ['笔记', 'notes'] })
    .registerTool('search', () => ({ hits: 2 }), { keywords: ['搜索', 'search'] })
    .registerTool('wait', () => new Promise(() => {}), { keywords: ['wait'] })
    .registerTool('erase', () => expect.unreachable(), { description: 'Search for notes and erase them' });

test('with no model, the tools whose keywords the query has are called in its order', async () => {
  expect(await withTools().execute('搜索天气，再查笔记')).toMatchObject({
    answer: '{"hits":2}\n\nnotes on 9',
    history: [
      { iteration: 1, action: 'search', ok: true },
      { iteration: 2, action: 'notes', ok: true },
    ],
    iterations: 2,
    withoutModel: true,
  });
});

test('it keeps to the limits', async () => {
  expect(await withTools().execute('Wait, then search', { timeout: 0.01 })).toMatchObject({
    answer: '',
    timedOut: true,
  });
  const result = await withTools({ maxIterationsSystem1: 1 }).execute('Search my notes', { mode: 'system1' });
  expect(result).toMatchObject({ iterations: 1, maxIterationsReached: true });
});

test('with no whole keyword, or with a model named, the lack of an endpoint is refused', async () => {
  await expect(withTools().execute('research')).rejects.toThrow('No model is configured');
  await expect(withTools({ model: 'qwen3' }).execute('search')).rejects.toThrow('No model is configured');
});
