#!/usr/bin/env node

// TaskSolver's runner was Cursor's SDK, so with a key for that it still is.
process.argv.splice(2, 0, 'run', ...(process.env.CURSOR_API_KEY?.trim() ? ['--default-agent=cursor-sdk'] : []));
void import('../main.ts');
