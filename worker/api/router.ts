import { type Context, Hono } from 'hono';
import { jsonReply } from '../../core/replies.ts';
import { audited, isAudited } from '../auth/audit.ts';
import { isFromBrowser, refuseForgery } from '../auth/browser.ts';
import { authenticate, type Permission, permits, requireScope } from '../auth/principal.ts';
import { idNamedIn, situate } from '../auth/subject.ts';
import { settingsDb } from '../database.ts';
import { type AppEnv, publicOrigin } from '../env.ts';
import { respond } from '../ingress/respond.ts';
import { readBody, readQuery } from './input.ts';
import { openApiDocument } from './openapi.ts';
import type { Operation, Visit } from './operation.ts';
import { operationsByTag } from './routes/index.ts';

const visitOf = ({ env, executionCtx, req, var: { requestId } }: Context<AppEnv>): Visit => ({
  env,
  db: settingsDb(env),
  background: executionCtx,
  request: req.raw,
  requestId,
  origin: publicOrigin(env, new URL(req.url)),
  now: Date.now(),
  id: req.param('id') ?? '',
  audit: {},
});

const readInput = async (operation: Operation, { request }: Visit) => ({
  query: readQuery(operation, new URL(request.url)),
  body: await readBody(operation, request),
});

function admitAnyone(operation: Operation, visit: Visit) {
  // Or else another site could sign a visitor in to an account of its choosing.
  if (isFromBrowser(visit.request)) refuseForgery(visit.request, visit.env);
  return readInput(operation, visit);
}

async function admitPrincipal(operation: Operation, visit: Visit, needed: Permission) {
  const identity = await authenticate(visit.request, visit.env, visit.background, visit.now);
  // The input may decide the organization, but it is not read for someone who is allowed in none.
  const principals = identity.standings.map((standing) => ({ ...identity, ...standing }));
  if (!principals.some((each) => permits(each, needed)))
    requireScope({ ...identity, ...identity.standings[0] }, needed);

  const input = await readInput(operation, visit);
  const situation = await situate(visit, identity, needed, visit.id || idNamedIn(input.query, input.body));
  requireScope(situation.principal, needed);
  return { ...input, ...situation };
}

async function answer(operation: Operation, visit: Visit) {
  const { scope, response, status = 200 } = operation;
  const admitted = await (scope === 'public' ? admitAnyone(operation, visit) : admitPrincipal(operation, visit, scope));
  const handle = () => operation.handle({ ...visit, ...admitted });
  const result = await (isAudited(operation) ? audited({ operation, visit, ...admitted }, handle) : handle());
  if (result instanceof Response) return result;
  return respond(response ? jsonReply(status, result) : { status: 204, contentType: null, body: '' });
}

export const api = new Hono<AppEnv>();

api.get('/openapi.json', ({ env, req }) =>
  respond(jsonReply(200, openApiDocument(publicOrigin(env, new URL(req.url))))),
);

for (const operation of Object.values(operationsByTag).flat()) {
  const [method = '', path = ''] = operation.route.split(' ');
  api.on(method, path.replace('{id}', ':id'), (context) => answer(operation, visitOf(context)));
}
