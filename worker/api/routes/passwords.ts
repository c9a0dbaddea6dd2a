import {
  changePasswordSchema,
  linkSchema,
  meSchema,
  newResetLinkSchema,
  resetPasswordSchema,
} from '../../../core/api/account.ts';
import { reachOfRole } from '../../../core/api/scopes.ts';
import { invalidInput, notFound, Refusal } from '../../../core/errors.ts';
import { deadLink, linkUnused, makeLink, membershipsOf, openLink } from '../../auth/links.ts';
import { hashNewPassword } from '../../auth/passwords.ts';
import { refuseStronger } from '../../auth/reach.ts';
import { passwordUnchanged, signInWithNewPassword } from '../../auth/sessions.ts';
import { checkPassword } from '../../auth/throttle.ts';
import { operation } from '../operation.ts';

const change = operation({
  route: 'POST /me/password',
  summary: 'Change your password',
  description: 'Your other sessions end.',
  scope: 'user',
  action: 'user.change-password',
  body: changePasswordSchema,
  response: meSchema,
  async handle(context) {
    const { currentPassword, newPassword } = context.body;
    const user = await checkPassword(context, context.principal.actor.name, currentPassword);
    if (!user) throw invalidInput([{ path: 'currentPassword', message: 'is wrong' }]);
    const passwordHash = hashNewPassword(newPassword, user, 'newPassword');
    return signInWithNewPassword(context, user, passwordHash, passwordUnchanged(user));
  },
});

const createResetLink = operation({
  route: 'POST /reset-links',
  summary: "Make a link that sets a member's password",
  description: 'For someone who also belongs to another organization, only the admin key can.',
  scope: 'members:write',
  body: newResetLinkSchema,
  response: linkSchema,
  status: 201,
  async handle(context) {
    const { principal, audit } = context;
    const { email } = context.body;
    const isAdminKey = principal.kind === 'admin';
    const all = await membershipsOf(context, email);
    const found = all.find(({ member }) => isAdminKey || member.organizationId === principal.organizationId);
    if (!found) throw notFound('member');
    const { organizationId, userId, role, workspaceIds } = found.member;
    refuseStronger(principal, reachOfRole(found.member), 'reset the password of a member');
    // Or else a stolen session or key would be enough to take the account.
    if (userId === principal.userId) throw new Refusal('forbidden', 'You cannot make a reset link for yourself.');
    if (all.length > 1 && !isAdminKey) {
      throw new Refusal('forbidden', 'They also belong to another organization, so only the admin key can do this.');
    }
    audit.target = { id: userId, name: email };
    audit.organizationIds = all.map(({ member }) => member.organizationId);
    return (await makeLink(context, { kind: 'reset', organizationId, email, role, workspaceIds })).link;
  },
});

const reset = operation({
  route: 'POST /reset-password',
  summary: 'Set a password with a reset link, and sign in',
  description: "The account's other sessions end, and its count of wrong passwords starts again.",
  scope: 'public',
  action: 'user.reset-password',
  body: resetPasswordSchema,
  response: meSchema,
  async handle(context) {
    const { link, user } = await openLink(context, context.body.token, 'reset');
    if (!user) throw deadLink();
    context.audit.detail = `with a link from ${link.createdBy.name}`;
    return signInWithNewPassword(context, user, hashNewPassword(context.body.password, user), linkUnused(link));
  },
});

export const passwordOperations = [change, createResetLink, reset];
