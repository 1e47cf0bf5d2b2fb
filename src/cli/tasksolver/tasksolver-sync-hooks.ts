#!/usr/bin/env node

process.argv.splice(2, 0, 'sync-hooks');
void import('../main.ts');
