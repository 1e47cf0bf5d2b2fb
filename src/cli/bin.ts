#!/usr/bin/env node
// The hook and `status --json` are called all the time, so each is a small bundle without the command line's parser.
const args = process.argv.slice(2);
if (args[0] === 'hook' && !args.includes('--help')) require('./hook.ts');
// Only Node's streams can write any text to a Windows console.
else if (args.join('\0') === 'status\0--json' && process.platform !== 'win32') require('./status-json.ts');
else void import('./main.ts');
