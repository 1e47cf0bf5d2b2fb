import { posix } from 'node:path';
import { mayBeMarkdown } from './markdown/box-plan.ts';
import { markdownOf } from './markdown/lines.ts';
import { findSections, headBy, isAllTicked, planOfSections } from './markdown/sections.ts';
import type { PlanReader, PlanSource } from './plan.ts';
import { sourceBeside } from './source.ts';

const heading = /^\W{0,4}Task ([a-z]?\d+(?:\.\d+)*[a-z]?)\b[\s:.)–—-]*(.*)/i;
const tasksIn = (source: PlanSource) =>
  findSections(source, { headOf: (text, line) => line.heading && headBy(heading, text) });

/** `Task N` headings above their steps. The tool never edits the plan, and notes its progress in an ignored file. */
export const superpowers: PlanReader = {
  format: 'superpowers',

  recognises(source) {
    if (!mayBeMarkdown(source)) return false;
    const has = (pattern: RegExp) =>
      markdownOf(source).lines.some(({ kind, text }) => kind !== 'literal' && pattern.test(text));
    const isMarked =
      /(^|\/)superpowers\/plans\//.test(source.path) ||
      has(/\bsuperpowers:[a-z]/) ||
      (has(/^\*\*Goal:?\*\*/) && has(/^\*\*Architecture:?\*\*/));
    return isMarked && tasksIn(source).length > 0;
  },

  read(source) {
    const { dir, name } = posix.parse(source.path);
    const toRoot = posix.relative(`/${dir}`, '/');
    const progress = sourceBeside(source, posix.join(toRoot, '.superpowers/sdd', name, 'progress.md'))?.text ?? '';
    const complete = new Set(Array.from(progress.matchAll(/^[ *-]{0,6}Task (\S+): complete\b/gim), ([, key]) => key));
    return planOfSections(source, tasksIn(source), { isDone: (task) => isAllTicked(task) || complete.has(task.key) });
  },
};
