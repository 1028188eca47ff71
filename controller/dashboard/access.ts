import type { MiddlewareHandler } from 'hono';
import { hasBearerToken, parseHostname, resolveAllowedHostnames } from '../mcp/http-access.ts';
import { createTerminalError } from '../util/failure.ts';

/** Trusted Types make the browser reject `innerHTML`, so that no library can parse the game's text as markup. */
const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'connect'].map((resource) => `${resource}-src 'self'`),
  ...['base-uri', 'form-action', 'frame-ancestors', 'trusted-types'].map((directive) => `${directive} 'none'`),
  "require-trusted-types-for 'script'",
].join('; ');

export const SECURITY_HEADERS = {
  'content-security-policy': CONTENT_SECURITY_POLICY,
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

const LOOPBACK_HOSTNAMES = resolveAllowedHostnames([]);

/**
 * Rejects a request from another site, including one that reaches loopback by DNS rebinding. `Host` may have any port,
 * as behind an SSH tunnel. `Origin` must have the same port, because a lab's mod can serve pages on loopback too.
 */
export const requireSameOrigin: MiddlewareHandler = async ({ req }, next) => {
  const host = req.header('host') ?? '';
  const origin = req.header('origin');
  if (!LOOPBACK_HOSTNAMES.includes(parseHostname(host) ?? ''))
    throw createTerminalError('Forbidden', `The Host "${host}" is not a loopback address.`);
  if (origin !== undefined && origin !== `http://${host}`)
    throw createTerminalError('Forbidden', `The Origin "${origin}" is not the dashboard's origin.`);
  await next();
};

/** The token is not a cookie, which a browser would also send to every other port of the host. */
export const requireToken =
  (token: string): MiddlewareHandler =>
  async ({ req }, next) => {
    if (hasBearerToken(req.header('authorization') ?? '', token)) return next();
    const message = 'The bearer token is missing or incorrect. Open the URL that `labfleet ui` printed.';
    return Response.json({ error: { reason: 'Unauthenticated', message } }, { status: 401 });
  };
