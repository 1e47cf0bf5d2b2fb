import { timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';

/** With any port, since a tunnel may bring the page to another. */
const LOOPBACK = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/;

const HEADERS = {
  'Content-Security-Policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Cross-Origin-Opener-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
  'Referrer-Policy': 'same-origin',
  'Cache-Control': 'no-store',
};

/** `Host` stops a site whose name has been pointed at this machine, and `Origin` stops every other site. */
export const ownPageOnly: MiddlewareHandler = async (c, next) => {
  for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
  const [host = '', origin] = [c.req.header('Host'), c.req.header('Origin')];
  if (!LOOPBACK.test(host) || (origin !== undefined && origin !== `http://${host}`))
    throw new HTTPException(403, { message: 'The dashboard answers only its own page, on 127.0.0.1 or localhost.' });
  await next();
};

/**
 * The token is no cookie, since a browser sends those to every port of a host, and so to any server that an agent has
 * started. An EventSource cannot set a header, so the stream takes it in the query.
 */
export function withToken(token: string): MiddlewareHandler {
  const expected = Buffer.from(token);
  return async (c, next) => {
    const inQuery = c.req.path === '/api/stream' ? c.req.query('token') : undefined;
    const given = Buffer.from(c.req.header('Authorization')?.replace(/^Bearer /, '') ?? inQuery ?? '');
    if (given.length !== expected.length || !timingSafeEqual(given, expected))
      throw new HTTPException(401, { message: 'Open the address that `tillgreen dashboard` printed, with its token.' });
    await next();
  };
}
