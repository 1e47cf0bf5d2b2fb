import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { Updates } from '../../src/agents/acp/updates.ts';
import { Chunks } from '../../src/agents/chunks.ts';
import { claude } from '../../src/agents/claude.ts';
import { codex } from '../../src/agents/codex.ts';
import { copilot } from '../../src/agents/copilot.ts';
import { cursor } from '../../src/agents/cursor.ts';
import { readMessages } from '../../src/agents/cursor-sdk/messages.ts';
import { gemini } from '../../src/agents/gemini.ts';
import { opencode } from '../../src/agents/opencode.ts';
import { Lines } from '../../src/agents/output.ts';
import { StreamedOutput } from '../../src/agents/streaming.ts';
import { damaged, fixture, settings } from '../support/damage.js';

// What the journal, the budget and the screens rely on. Zod's numbers are finite.
const [text, amount] = [z.string().optional(), z.number().nonnegative().optional()];
const Usage = z.object({
  inputTokens: amount,
  cachedTokens: amount,
  outputTokens: amount,
  costUsd: amount,
  model: text,
});
const Events = z.array(
  z.discriminatedUnion('type', [
    z.object({ type: z.literal(['text', 'output']), text: z.string() }),
    z.object({ type: z.literal('tool-call'), id: text, name: z.string(), detail: text }),
    z.object({ type: z.literal('tool-result'), id: text, ok: z.boolean(), output: text }),
    z.object({ type: z.literal('usage'), usage: Usage }),
  ]),
);
const Result = z.object({
  outcome: z.enum(['finished', 'failed', 'limited', 'outage', 'unusable']),
  message: text,
  resetsAt: z.number().optional(),
});

const streamOf = (samples) => fc.array(damaged(samples), { maxLength: 12, size: 'max' });

test.for([claude, codex, copilot, cursor, gemini, opencode])(
  '$name: a damaged stream gives sound events',
  (adapter) => {
    const files = fs.readdirSync(path.join(import.meta.dirname, '../fixtures/streams', adapter.name));
    const samples = files
      .filter((file) => file.endsWith('.jsonl'))
      .flatMap((file) => fixture('streams', adapter.name, file));
    const resume = fc.constantFrom(undefined, {
      session: 's',
      usage: { inputTokens: 400, outputTokens: 80, costUsd: 1 },
    });
    fc.assert(
      fc.property(streamOf(samples), resume, fc.nat(255), fc.string(), (lines, resume, code, stderr) => {
        const events = [];
        const output = new StreamedOutput(adapter, { resume, emit: (event) => events.push(event) });
        for (const line of lines) output.write(`${JSON.stringify(line)}\n`, 'stdout');
        output.write(`${stderr}\n`, 'stderr');
        Result.parse(output.end({ how: 'exited', code }));
        Events.parse(events);
        expect(typeof (output.session ?? '')).toBe('string');
      }),
      settings(100),
    );
  },
);

test('ACP: damaged updates give sound events', () => {
  const toolCall = { toolCallId: 'a', title: 'Run', kind: 'execute', rawInput: { command: 'ls' } };
  const samples = [
    { update: { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: 'Hello\n' } } },
    { update: { sessionUpdate: 'tool_call', ...toolCall, status: 'pending' } },
    {
      update: {
        sessionUpdate: 'tool_call_update',
        ...toolCall,
        status: 'failed',
        content: [{ content: { text: 'no' } }],
      },
    },
    { update: { sessionUpdate: 'usage_update', cost: { amount: 1, currency: 'USD' } } },
    { toolCall },
  ];
  fc.assert(
    fc.property(streamOf(samples), (notifications) => {
      const events = [];
      const updates = new Updates((event) => events.push(event));
      updates.begin();
      for (const params of notifications) if (!updates.read(params)) updates.readPermission(params);
      expect(
        Events.safeParse([...events, { type: 'usage', usage: { costUsd: updates.costUsd } }]).error,
      ).toBeUndefined();
    }),
    settings(100),
  );
});

test("Cursor's SDK: damaged messages give sound events", () => {
  const samples = [
    { type: 'assistant', message: { content: [{ type: 'text', text: 'Hello\n' }] } },
    { type: 'thinking', text: 'Hm' },
    { type: 'tool_call', call_id: 'a', name: 'shell', status: 'running', args: { command: 'ls' } },
    { type: 'tool_call', call_id: 'a', name: 'shell', status: 'completed', result: { stdout: '' } },
    { type: 'usage', usage: { inputTokens: 9, outputTokens: 2, cacheReadTokens: 3 } },
  ];
  fc.assert(
    fc.property(streamOf(samples), (stream) => {
      const events = [];
      const messages = readMessages(new Chunks((event) => events.push(event)), 'a-model');
      for (const message of stream) messages.read(message);
      expect(Events.safeParse(events).error).toBeUndefined();
    }),
    settings(100),
  );
});

test('lines are the same however the stream is cut', () => {
  const chunks = fc.array(fc.string({ unit: fc.constantFrom(...'a{} \r\n字') }));
  const split = (parts) => {
    const seen = [];
    const lines = new Lines((line) => seen.push(line));
    for (const part of parts) lines.write(part);
    lines.end();
    return seen;
  };
  fc.assert(
    fc.property(chunks, (parts) => void expect(split(parts)).toEqual(split([parts.join('')]))),
    settings(200),
  );
});
