// The stand-in on loopback, for the real `gh` and git, which reach it as their proxy. It passes nothing on.
import { spawnSync } from 'node:child_process';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { answer, TOKEN } from './api.js';

const [folder] = process.argv.slice(2);

function serveGit({ method, headers }, url, input, response) {
  if (headers.authorization !== `Basic ${btoa(`x-access-token:${TOKEN}`)}`) return response.writeHead(403).end();
  const env = {
    PATH: process.env.PATH,
    GIT_PROJECT_ROOT: folder,
    GIT_HTTP_EXPORT_ALL: '1',
    REMOTE_USER: 'token',
    REQUEST_METHOD: method,
    PATH_INFO: url.pathname,
    QUERY_STRING: url.search.slice(1),
    CONTENT_TYPE: headers['content-type'] ?? '',
    HTTP_CONTENT_ENCODING: headers['content-encoding'] ?? '',
  };
  const { stdout } = spawnSync('git', ['http-backend'], { env, input, maxBuffer: 1 << 28 });
  const end = stdout.indexOf('\r\n\r\n');
  const lines = stdout.toString('utf8', 0, end).split('\r\n');
  const { Status = '200', ...fields } = Object.fromEntries(lines.map((line) => line.split(': ')));
  response.writeHead(Number.parseInt(Status, 10), fields).end(stdout.subarray(end + 4));
}

const server = http.createServer(async (request, response) => {
  const [url, input] = [new URL(request.url), await buffer(request)];
  if (url.host === 'github.localhost') return serveGit(request, url, input, response);
  if (url.host !== 'api.github.localhost') return response.writeHead(502).end();
  const { status, headers, body } = answer(folder, {
    method: request.method,
    url: url.pathname + url.search,
    body: input.length > 0 ? JSON.parse(input) : undefined,
    token: request.headers.authorization?.split(' ')[1],
  });
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
