// Real agent programs run one at a time. Test files run side by side, so every test that starts one is loaded here.
// To run those of one file in agents/, give its name: `-t '^acp '`.
import path from 'node:path';
import { describe } from 'vitest';

for (const [file, load] of Object.entries(import.meta.glob('./agents/*.js')))
  describe(path.basename(file, '.js'), load);
