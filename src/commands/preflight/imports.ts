// Proof that Python takes the project's packages from the workspace, and not from the checkout or an installed copy.

import { join } from 'node:path';
import { isInside, portablePath, readIfThere } from '../../files/files.ts';
import { packagesOf, projectName } from '../../packages/python-project.ts';
import { findProgram } from '../../process/environment.ts';
import { parseObject } from '../../text/json.ts';
import { OWN_FOLDER } from '../../workspace/place.ts';
import { pythonProjects } from '../../workspace/python.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Finding } from './findings.ts';

/** It runs none of the project's code. The current folder comes last, since `pytest` has it on no path. */
const FIND = `import sys
sys.path[:] = [path for path in sys.path if path]
import importlib.util, json, os
sys.path.append(os.getcwd())
specs = {name: importlib.util.find_spec(name) for name in sys.argv[2:]}
os.makedirs(os.path.dirname(sys.argv[1]), exist_ok=True)
with open(sys.argv[1], "w") as file:
    json.dump({name: os.path.realpath(spec.origin) for name, spec in specs.items() if spec and spec.has_location}, file)`;

/** `proven` are the packages that come from the workspace. */
export async function tryImports(site: Workspace): Promise<{ proven: string[]; findings: Finding[] }> {
  const { environment } = site.slot;
  if (!environment?.python) return { proven: [], findings: [] };
  const { place } = environment;
  const projects = [...new Set([place.folder, ...pythonProjects(place)])];
  const names = [...new Set(projects.flatMap(packagesOf))];
  const env = await site.env();
  const python = findProgram('python3', env) ?? findProgram('python', env);
  if (!python || names.length === 0) return { proven: [], findings: [] };

  const file = join(place.to, OWN_FOLDER, 'imports.json');
  const command = { name: `import ${names.join(', ')}`, argv: () => [python, '-c', FIND, file, ...names] as const };
  await site.execute({ command, cwd: site.folder }, {});
  const origins = Object.entries(parseObject<Record<string, string>>(readIfThere(file)) ?? {});
  const own = projects.map((project) => projectName(project)?.replaceAll('-', '_'));
  // A folder may share its name with a library, and never be imported by that name.
  const isWrong = ([name, origin]: [string, string]) =>
    !isInside(origin, place.to) &&
    (own.includes(name) ||
      (isInside(origin, place.from) && !portablePath(place.from, origin).includes('site-packages/')));
  return {
    proven: origins.flatMap(([name, origin]) => (isInside(origin, place.to) ? name : [])),
    findings: origins.filter(isWrong).map(([name, origin]) => ({
      level: 'problem',
      text: `In a worktree, Python imports ${name} from ${origin}, so the checks would not test the agents' work.`,
      mend: 'Have `setup` install the project in the worktree, as `pip install -e .` does.',
    })),
  };
}
