// Takes the place of `gh` where only Node and git are at hand. test/real/github.test.js has the real one.
import fs from 'node:fs';
import { answer, TOKEN } from './api.js';

const [folder, command, ...args] = process.argv.slice(2);
const request =
  command === 'repo'
    ? { method: 'POST', url: '/graphql', body: { query: 'query RepositoryInfo', variables: {} } }
    : {
        method: args[args.indexOf('--method') + 1],
        url: `/${args[args.indexOf('--method') + 2]}`,
        body: args.includes('--input') ? JSON.parse(fs.readFileSync(0, 'utf8')) : undefined,
      };
const { status, headers, body } = answer(folder, { ...request, token: TOKEN });
const fault = status >= 400 ? `${body.message} (HTTP ${status})` : body.errors?.[0].message;
const head = [`HTTP/1.1 ${status}`, ...Object.entries(headers).map((pair) => pair.join(': '))];
console.log(
  command === 'repo' ? JSON.stringify(body.data?.repository) : [...head, '', JSON.stringify(body)].join('\r\n'),
);
if (fault) console.error(`gh: ${fault}`);
process.exitCode = fault ? 1 : 0;
