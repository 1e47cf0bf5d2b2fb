// Plays a host: hands payloads to the built hook. No command in a payload is ever run.
import path from 'node:path';
import { expect } from 'vitest';
import { readActivity } from '../../../src/activity/chat-record.ts';
import { writeMark } from '../../../src/journal/marks.ts';
import { Project } from '../../../src/journal/project.ts';
import { packageRoot } from '../../support/sandbox.js';

export const hookFile = path.join(packageRoot, 'dist/hook.cjs');

export const cursor = (box, event, fields) => ({
  hook_event_name: event,
  conversation_id: 'c1',
  generation_id: 'g1',
  cursor_version: '3.14.7',
  workspace_roots: [box.repo],
  ...fields,
});

export const claude = (box, event, fields) => ({ hook_event_name: event, session_id: 'c1', cwd: box.repo, ...fields });

/** The hook's reply. It is started outside the project, which it must find from what it is told. */
export function send(box, payload, options) {
  const input = typeof payload === 'string' ? payload : JSON.stringify(payload);
  const { code, stdout } = box.exec(['node', hookFile], { cwd: box.notes, input, ...options });
  expect(code).toBe(0);
  return JSON.parse(stdout);
}

export const activity = (box, chat = 'c1') => readActivity(new Project(box.repo), chat);

/** Marks a goal as running in the chat c1. */
export function activate(box, settings = {}) {
  writeMark(new Project(box.repo), 'active', { goal: 'g', path: 'goals/shop.yaml', chats: ['c1'], settings });
}
