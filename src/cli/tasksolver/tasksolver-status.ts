#!/usr/bin/env node

process.argv.splice(2, 0, 'status');
void import('../main.ts');
