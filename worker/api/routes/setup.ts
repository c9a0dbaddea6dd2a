import { eq } from 'drizzle-orm';
import { meSchema, ownerLinkSchema, setupSchema, setupStatusSchema } from '../../../core/api/account.ts';
import { members } from '../../../core/tables/accounts.ts';
import { organizations } from '../../../core/tables/settings.ts';
import type { RequestContext } from '../../auth/context.ts';
import { join } from '../../auth/join.ts';
import { makeLink, openLink } from '../../auth/links.ts';
import { operation } from '../operation.ts';

const hasOwner = async ({ db }: RequestContext) =>
  (await db.select({ id: members.id }).from(members).where(eq(members.role, 'owner')).limit(1)).length > 0;

const status = operation({
  route: 'GET /setup',
  summary: 'Learn whether the installation has an owner',
  scope: 'public',
  response: setupStatusSchema,
  handle: async (context) => ({ hasOwner: await hasOwner(context) }),
});

const createLink = operation({
  route: 'POST /owner-links',
  summary: 'Make a link that creates an owner',
  description: 'It replaces any earlier one for the organization, and works whether or not there is an owner already.',
  scope: 'admin',
  response: ownerLinkSchema,
  status: 201,
  async handle(context) {
    const { organizationId } = context.principal;
    const { link } = await makeLink(context, {
      kind: 'setup',
      organizationId,
      email: '',
      role: 'owner',
      workspaceIds: null,
    });
    return { ...link, hasOwner: await hasOwner(context) };
  },
});

const setUp = operation({
  route: 'POST /setup',
  summary: "Become an owner with an owner's link, and sign in",
  scope: 'public',
  action: 'owner-link.accept',
  body: setupSchema,
  response: meSchema,
  async handle(context) {
    const { token, organizationName: name, ...joiner } = context.body;
    const { link } = await openLink(context, token, 'setup');
    const its = eq(organizations.id, link.organizationId);
    return join(context, link, joiner, name ? [context.db.update(organizations).set({ name }).where(its)] : []);
  },
});

export const setupOperations = [status, createLink, setUp];
