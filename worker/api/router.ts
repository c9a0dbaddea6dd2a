import { type Context, Hono } from 'hono';
import { jsonReply } from '../../core/ingress/replies.ts';
import { audited, isAudited } from '../auth/audit.ts';
import { isFromBrowser, refuseForgery } from '../auth/browser.ts';
import type { RequestContext } from '../auth/context.ts';
import { authenticate, type Permission, permits, requireScope } from '../auth/principal.ts';
import { idNamedIn, situate } from '../auth/subject.ts';
import { settingsDb } from '../database.ts';
import { type AppEnv, publicOrigin } from '../env.ts';
import { respond } from '../respond.ts';
import { runOnce, takesIdempotencyKey } from './idempotency.ts';
import { readBody, readQuery, readText } from './input.ts';
import { openApiDocument } from './openapi.ts';
import type { Operation } from './operation.ts';
import { operationsByTag } from './routes/index.ts';

const contextOf = ({ env, executionCtx, req, var: { requestId } }: Context<AppEnv>): RequestContext => ({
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

const parseInput = (operation: Operation, { request }: RequestContext, text: string) => ({
  query: readQuery(operation, new URL(request.url)),
  body: readBody(operation, text),
});

type Admitted = ReturnType<typeof parseInput> & Partial<Awaited<ReturnType<typeof situate>>>;

async function perform(operation: Operation, context: RequestContext, admitted: Admitted) {
  const { response, status = 200 } = operation;
  const handle = () => operation.handle({ ...context, ...admitted });
  const result = await (isAudited(operation) ? audited({ operation, context, ...admitted }, handle) : handle());
  if (result instanceof Response) return result;
  return respond(response ? jsonReply(status, result) : { status: 204, contentType: null, body: '' });
}

async function answerAnyone(operation: Operation, context: RequestContext) {
  // Or else another site could sign a visitor in to an account of its choosing.
  if (isFromBrowser(context.request)) refuseForgery(context.request, context.env);
  return perform(operation, context, parseInput(operation, context, await readText(operation, context.request)));
}

async function answerPrincipal(operation: Operation, context: RequestContext, needed: Permission) {
  const identity = await authenticate(context.request, context.env, context.background, context.now);
  // The input may decide the organization, but it is not read for someone who is allowed in none.
  const principals = identity.standings.map((standing) => ({ ...identity, ...standing }));
  if (!principals.some((each) => permits(each, needed)))
    requireScope({ ...identity, ...identity.standings[0] }, needed);

  const text = await readText(operation, context.request);
  const input = parseInput(operation, context, text);
  const run = async () => {
    const situation = await situate(context, identity, needed, context.id || idNamedIn(input.query, input.body));
    requireScope(situation.principal, needed);
    return perform(operation, context, { ...input, ...situation });
  };
  // A repeat is answered before its id is looked up, since the first request may have deleted what the id names.
  return takesIdempotencyKey(operation) ? runOnce(context, identity, text, run) : run();
}

const answer = (operation: Operation, context: RequestContext) =>
  operation.scope === 'public'
    ? answerAnyone(operation, context)
    : answerPrincipal(operation, context, operation.scope);

export const api = new Hono<AppEnv>();

api.get('/openapi.json', ({ env, req }) =>
  respond(jsonReply(200, openApiDocument(publicOrigin(env, new URL(req.url))))),
);

for (const operation of Object.values(operationsByTag).flat()) {
  const [method = '', path = ''] = operation.route.split(' ');
  api.on(method, path.replace('{id}', ':id'), (hono) => answer(operation, contextOf(hono)));
}
