import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

/** Each takes minutes and cannot be divided, so a run is shortest when they begin at once. */
const LONGEST = /\/test\/real\/(agents|getting-started)\.test\.js$/;

class LongestFirst extends BaseSequencer {
  async sort(files) {
    const isLong = ({ moduleId }) => Number(LONGEST.test(moduleId));
    return (await super.sort(files)).sort((a, b) => isLong(b) - isLong(a));
  }
}

/** A test's name, in any folder but test/real/ and in either tier. */
const named = (names) => `test/**/{${names.join(',')}}{,.slow}.test.js`;

const project = (name, settings) => ({ extends: true, test: { name, ...settings } });

export default defineConfig({
  test: {
    // A test often waits for a timer in a child process, so there are more workers than cores.
    // This is a number because Vitest caps a percentage at 100%.
    maxWorkers: availableParallelism() + 2,
    sequence: { sequencer: LongestFirst },
    // Its modules import one another without file endings, which Node itself refuses.
    server: { deps: { inline: ['jsonc-parser'] } },
    projects: [
      project('fast', {
        include: ['test/**/*.test.js'],
        exclude: ['test/real/**', 'test/**/*.slow.test.js'],
        testTimeout: 120_000,
      }),
      // Scripted like the fast ones, but each takes many runs of the program.
      project('slow', { include: ['test/**/*.slow.test.js'], testTimeout: 300_000 }),
      // Those of the two tiers above that need no sh, and so can run on Windows.
      project('portable', {
        include: [
          'test/{engine,views}/*.test.js',
          'test/goals/**/limits{,.slow}.test.js',
          named(['manifests', 'patterns']),
          named(['any-system', 'colour', 'help', 'live-view']),
          named(['json-schema', 'load-goal', 'refusals']),
          named(['json-plans', 'markdown-*', 'plan-to-goal']),
          named(['windows', 'complexity']),
          'test/install/settings.test.js',
        ],
        exclude: ['test/real/**'],
        testTimeout: 600_000,
      }),
      project('real', {
        include: ['test/real/**/*.test.js'],
        maxConcurrency: 3,
        testTimeout: 600_000,
        hookTimeout: 900_000,
      }),
    ],
  },
});
