import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { report } from '../src/report.js';

test('prints the payments for the trip', () => {
  const trip = readFileSync(new URL('../trip.csv', import.meta.url), 'utf8');
  assert.equal(report(trip), 'Ben pays Ana €26.25\nChi pays Ana €33.74');
});

test('says so when nothing is owed', () => {
  assert.equal(report('item,paid_by,amount,shared_by\nTea,Ana,3,Ana'), 'Everyone is even.');
});
