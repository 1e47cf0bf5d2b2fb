// Runs goal.yaml through the built library, and kills itself at the N-th event. Usage: killed-run.js [TYPE:]N
import { loadGoal, runGoal } from '../../dist/index.js';

const [, type, count] = /^(?:(.+):)?(\d+)$/.exec(process.argv[2]);
let seen = 0;
await runGoal(await loadGoal('goal.yaml'), {
  onEvent(event) {
    if ((type ?? event.type) === event.type && ++seen === Number(count)) process.kill(process.pid, 'SIGKILL');
  },
});
