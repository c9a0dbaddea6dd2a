import { sql } from 'drizzle-orm';
import { Hono } from 'hono';
import { notFound } from '../core/errors.ts';
import { newRequestId } from '../core/ids.ts';
import { jsonReply, refusalReply } from '../core/ingress/replies.ts';
import { workspaces } from '../core/tables/settings.ts';
import { version } from '../package.json';
import { api } from './api/router.ts';
import { dashboardFile } from './assets.ts';
import { settingsDb } from './database.ts';
import type { AppEnv } from './env.ts';
import { asRefusal } from './faults.ts';
import { respond } from './respond.ts';
import { seal } from './settings/seal.ts';

// Not strict: a trailing slash makes no difference.
export const app = new Hono<AppEnv>({ strict: false });

app.use((context, next) => {
  context.set('requestId', newRequestId());
  return next();
});

/** Ready means that the master key is usable and the settings database is migrated. */
app.get('/api/health', async ({ env }) => {
  await seal(env, null);
  await settingsDb(env)
    .select({ one: sql`1` })
    .from(workspaces)
    .limit(1);
  return respond(jsonReply(200, { status: 'ok', version, deployId: env.POSTERN_DEPLOY_ID }));
});

app.route('/api/v1', api);

app.get('*', async (context) => (await dashboardFile(context.req.raw, context.env)) ?? context.notFound());

app.notFound((context) => respond(refusalReply(notFound('route'), context.get('requestId'))));

app.onError((error, context) => {
  const requestId = context.get('requestId') ?? newRequestId();
  return respond(refusalReply(asRefusal(error, requestId), requestId));
});
