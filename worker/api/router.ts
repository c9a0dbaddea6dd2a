import { type Context, Hono } from 'hono';
import { jsonReply } from '../../core/ingress/replies.ts';
import { audited, isAudited } from '../auth/audit.ts';
import { isFromBrowser, refuseForgery } from '../auth/browser.ts';
import { authenticate, type Permission, permits, requireScope } from '../auth/principal.ts';
import { idNamedIn, situate } from '../auth/subject.ts';
import { settingsDb } from '../database.ts';
import { type AppEnv, publicOrigin } from '../env.ts';
import { respond } from '../respond.ts';
import { runOnce, takesIdempotencyKey } from './idempotency.ts';
import { readBody, readQuery, readText } from './input.ts';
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

const parseInput = (operation: Operation, { request }: Visit, text: string) => ({
  query: readQuery(operation, new URL(request.url)),
  body: readBody(operation, text),
});

type Admitted = ReturnType<typeof parseInput> & Partial<Awaited<ReturnType<typeof situate>>>;

async function perform(operation: Operation, visit: Visit, admitted: Admitted) {
  const { response, status = 200 } = operation;
  const handle = () => operation.handle({ ...visit, ...admitted });
  const result = await (isAudited(operation) ? audited({ operation, visit, ...admitted }, handle) : handle());
  if (result instanceof Response) return result;
  return respond(response ? jsonReply(status, result) : { status: 204, contentType: null, body: '' });
}

async function answerAnyone(operation: Operation, visit: Visit) {
  // Or else another site could sign a visitor in to an account of its choosing.
  if (isFromBrowser(visit.request)) refuseForgery(visit.request, visit.env);
  return perform(operation, visit, parseInput(operation, visit, await readText(operation, visit.request)));
}

async function answerPrincipal(operation: Operation, visit: Visit, needed: Permission) {
  const identity = await authenticate(visit.request, visit.env, visit.background, visit.now);
  // The input may decide the organization, but it is not read for someone who is allowed in none.
  const principals = identity.standings.map((standing) => ({ ...identity, ...standing }));
  if (!principals.some((each) => permits(each, needed)))
    requireScope({ ...identity, ...identity.standings[0] }, needed);

  const text = await readText(operation, visit.request);
  const input = parseInput(operation, visit, text);
  const run = async () => {
    const situation = await situate(visit, identity, needed, visit.id || idNamedIn(input.query, input.body));
    requireScope(situation.principal, needed);
    return perform(operation, visit, { ...input, ...situation });
  };
  // A repeat is answered before its id is looked up, since the first request may have deleted what the id names.
  return takesIdempotencyKey(operation) ? runOnce(visit, identity, text, run) : run();
}

const answer = (operation: Operation, visit: Visit) =>
  operation.scope === 'public' ? answerAnyone(operation, visit) : answerPrincipal(operation, visit, operation.scope);

export const api = new Hono<AppEnv>();

api.get('/openapi.json', ({ env, req }) =>
  respond(jsonReply(200, openApiDocument(publicOrigin(env, new URL(req.url))))),
);

for (const operation of Object.values(operationsByTag).flat()) {
  const [method = '', path = ''] = operation.route.split(' ');
  api.on(method, path.replace('{id}', ':id'), (context) => answer(operation, visitOf(context)));
}
