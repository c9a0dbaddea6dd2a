import { Hono } from 'hono';
import { jsonReply } from '../../core/replies.ts';
import { authenticate, requireScope } from '../auth/principal.ts';
import { settingsDb } from '../database.ts';
import { type AppEnv, publicOrigin } from '../env.ts';
import { respond } from '../ingress/respond.ts';
import { readBody, readQuery } from './input.ts';
import { openApiDocument } from './openapi.ts';
import { operationsByTag } from './routes/index.ts';

export const api = new Hono<AppEnv>();

api.get('/openapi.json', ({ env, req }) =>
  respond(jsonReply(200, openApiDocument(publicOrigin(env, new URL(req.url))))),
);

for (const operation of Object.values(operationsByTag).flat()) {
  const [method = '', path = ''] = operation.route.split(' ');
  api.on(method, path.replace('{id}', ':id'), async (context) => {
    const { env, executionCtx: background, req } = context;
    const { raw: request } = req;
    const url = new URL(request.url);
    const now = Date.now();
    const principal = await authenticate(request, env, background, now);
    requireScope(principal, operation.scope);

    const result = await operation.handle({
      env,
      db: settingsDb(env),
      background,
      request,
      requestId: context.get('requestId'),
      principal,
      origin: publicOrigin(env, url),
      now,
      id: req.param('id') ?? '',
      query: readQuery(operation, url),
      body: await readBody(operation, request),
    });
    if (result instanceof Response) return result;
    return respond(
      operation.response ? jsonReply(operation.status ?? 200, result) : { status: 204, contentType: null, body: '' },
    );
  });
}
