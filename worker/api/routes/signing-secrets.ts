import { and, eq, ne, sql } from 'drizzle-orm';
import pMap from 'p-map';
import { isoTime, pageOf, pageQuery, workspaceField } from '../../../core/api/common.ts';
import {
  newSigningSecretSchema,
  signingSecretPatchSchema,
  signingSecretSchema,
  type SigningSecretView,
} from '../../../core/api/signing-secret.ts';
import { invalidInput, Refusal } from '../../../core/errors.ts';
import { newId } from '../../../core/ids.ts';
import { runnerLimits } from '../../../core/limits.ts';
import { providerNamed } from '../../../core/providers/index.ts';
import { optionsOf } from '../../../core/providers/verification.ts';
import { signingSecrets, webhooks } from '../../../core/tables/settings.ts';
import type { PrincipalContext } from '../../auth/context.ts';
import { commit } from '../../settings/publish.ts';
import { seal } from '../../settings/seal.ts';
import { findInWorkspace, findWorkspace } from '../find.ts';
import { newestFirst } from '../newest-first.ts';
import { operation } from '../operation.ts';

type Row = typeof signingSecrets.$inferSelect;

const slots = sql`${webhooks.settings} ->> '$.verification.secretId', ${webhooks.settings} ->> '$.verification.secondSecretId'`;
const usersOf = ({ id, workspaceId }: Row) =>
  and(eq(webhooks.workspaceId, workspaceId), eq(webhooks.deleted, false), sql`${id} IN (${slots})`);

const findUsers = ({ db }: PrincipalContext, row: Row) =>
  db.select({ id: webhooks.id, settings: webhooks.settings }).from(webhooks).where(usersOf(row));

async function view(context: PrincipalContext, row: Row): Promise<SigningSecretView> {
  const { id, workspaceId, name } = row;
  const webhookIds = (await findUsers(context, row)).map((webhook) => webhook.id);
  return { id, workspaceId, name, webhookIds, createdAt: isoTime(row.createdAt), updatedAt: isoTime(row.updatedAt) };
}

const findSecret = (context: PrincipalContext) => findInWorkspace(context, signingSecrets, 'signing secret');

async function refuseTakenName({ db }: PrincipalContext, { id, workspaceId, name }: Row) {
  const namesake = and(
    eq(signingSecrets.workspaceId, workspaceId),
    eq(signingSecrets.name, name),
    ne(signingSecrets.id, id),
  );
  if (await db.$count(signingSecrets, namesake))
    throw invalidInput([{ path: 'name', message: 'is taken in this workspace' }]);
}

const create = operation({
  route: 'POST /signing-secrets',
  summary: 'Create a named signing secret',
  description: 'Webhooks refer to it as `verification.secretId`.',
  scope: 'secrets:write',
  body: newSigningSecretSchema,
  response: signingSecretSchema,
  status: 201,
  async handle(context) {
    const { env, db, body, now } = context;
    const workspace = await findWorkspace(context, body.workspaceId);
    const sealed = await seal(env, body.secret);
    const row = {
      id: newId('sec', now),
      workspaceId: workspace.id,
      name: body.name,
      sealed,
      createdAt: now,
      updatedAt: now,
    };
    await refuseTakenName(context, row);
    await db.insert(signingSecrets).values(row);
    return view(context, row);
  },
});

const list = operation({
  route: 'GET /signing-secrets',
  summary: 'List named signing secrets',
  scope: 'secrets:read',
  query: pageQuery.extend(workspaceField),
  response: pageOf(signingSecretSchema),
  async handle(context) {
    const workspace = await findWorkspace(context, context.query.workspaceId);
    const page = await newestFirst(context, signingSecrets, eq(signingSecrets.workspaceId, workspace.id));
    const concurrency = runnerLimits.connections;
    return { ...page, data: await pMap(page.data, (row) => view(context, row), { concurrency }) };
  },
});

const update = operation({
  route: 'PATCH /signing-secrets/{id}',
  summary: 'Rename or replace a named signing secret',
  description: 'A new value holds at once for every webhook that uses it.',
  scope: 'secrets:write',
  body: signingSecretPatchSchema,
  response: signingSecretSchema,
  async handle(context) {
    const { env, db, id, now } = context;
    const { name, secret } = context.body;
    const current = await findSecret(context);
    const row = { ...current, name: name ?? current.name, updatedAt: now };
    await refuseTakenName(context, row);
    for (const { settings } of await findUsers(context, row)) {
      const { verification } = settings;
      const problem =
        secret && verification && providerNamed(verification.provider).secretProblem?.(secret, optionsOf(verification));
      if (problem) throw invalidInput([{ path: 'secret', message: `${problem} (for the webhook ${settings.name})` }]);
    }
    const changes = { name, sealed: secret && (await seal(env, secret)), updatedAt: now };
    await commit(env, [db.update(signingSecrets).set(changes).where(eq(signingSecrets.id, id))], usersOf(row));
    return view(context, row);
  },
});

const remove = operation({
  route: 'DELETE /signing-secrets/{id}',
  summary: 'Delete a named signing secret that no webhook uses',
  scope: 'secrets:write',
  async handle(context) {
    const users = await findUsers(context, await findSecret(context));
    if (users.length > 0)
      throw new Refusal('conflict', `It is in use by ${users.map(({ settings }) => settings.name).join(', ')}.`);
    await context.db.delete(signingSecrets).where(eq(signingSecrets.id, context.id));
  },
});

export const signingSecretOperations = [create, list, update, remove];
