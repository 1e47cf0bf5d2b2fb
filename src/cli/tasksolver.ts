#!/usr/bin/env node
// TaskSolver's commands. The build writes this file as each dist/tasksolver-COMMAND.cjs, which runs `tillgreen COMMAND`.
import { basename } from 'node:path';

const command = basename(__filename, '.cjs').slice('tasksolver-'.length);
// TaskSolver always ran Cursor's SDK, so that is the default agent for whoever has its key.
const flags = command === 'run' && process.env.CURSOR_API_KEY?.trim() ? ['--default-agent=cursor-sdk'] : [];
process.argv.splice(2, 0, command, ...flags);
void import('./main.ts');
