import { type Command, Option } from 'commander';
import type { LinkView, OwnerLinkView } from '../../core/api/account.ts';
import { type Deletion, describeEffects, withoutKeys } from '../../core/api/deletion.ts';
import type { InvitationView, MemberView } from '../../core/api/organization.ts';
import { type Role, roles } from '../../core/api/scopes.ts';
import type { Client } from '../client.ts';
import { apiCommand, withClient } from '../define.ts';
import { CliError } from '../errors.ts';
import { confirm, yesOption } from '../input.ts';
import { type Columns, note, print, printTable, show } from '../output.ts';
import { workspacesOption } from '../parsers.ts';
import { pick, workspaceIdsOf } from '../resolve.ts';
import { timePart } from '../views/parts.ts';

interface Grant {
  role?: Role;
  workspaces?: string[];
  allWorkspaces?: boolean;
}

const grantColumns: Columns<MemberView | InvitationView> = {
  id: ({ id }) => id,
  email: ({ email }) => email,
  role: ({ role }) => role,
  workspaces: ({ workspaceIds }) => workspaceIds?.join(',') ?? 'all',
};

const memberColumns: Columns<MemberView> = { ...grantColumns, name: ({ name }) => name };

const withGrant = (command: Command) =>
  command
    .addOption(new Option('--role <role>', 'what they may do').choices(roles))
    .option(...workspacesOption)
    .addOption(new Option('--all-workspaces', 'every workspace, future ones included').conflicts('workspaces'));

const grantOf = async (client: Client, { role, workspaces, allWorkspaces }: Grant) => ({
  role,
  workspaceIds: allWorkspaces ? null : await workspaceIdsOf(client, workspaces),
});

async function findByEmail<T extends { id: string; email: string }>(client: Client, what: string, reference: string) {
  const all = await client.list<T>(`/${what}s`);
  return pick(
    what,
    all.map((each) => ({ ...each, name: each.email })),
    reference,
  );
}

/** The link alone goes to standard output, for a pipe. */
function showLink(options: { json?: boolean }, link: Pick<InvitationView, 'url' | 'expiresAt'>, purpose: string) {
  show(options, link, ({ url, expiresAt }) => {
    note(`This link ${purpose}. It works once, until ${timePart(expiresAt)}:`);
    print(url);
  });
}

export function members(program: Command) {
  const group = program.command('members').alias('member').description('Invite, change and remove people');

  apiCommand(group, 'list', 'List members', 'postern members list')
    .alias('ls')
    .action(
      withClient(async (client, options) =>
        show(options, await client.list<MemberView>('/members'), (found) =>
          printTable(found, memberColumns, 'No members yet. "postern owner-link" makes the first.'),
        ),
      ),
    );

  withGrant(
    apiCommand(
      group,
      'invite <email>',
      'Print a link that invites someone, by default as a member',
      'postern members invite dev@example.com --role admin --workspaces staging',
    ),
  ).action(
    withClient<Grant>(async (client, options, email) => {
      const invitation = await client.post<InvitationView>('/invitations', {
        email,
        ...(await grantOf(client, options)),
      });
      showLink(options, invitation, `invites ${invitation.email} as ${invitation.role}`);
    }),
  );

  apiCommand(group, 'invitations', 'List the invitations that wait', 'postern members invitations').action(
    withClient(async (client, options) =>
      show(options, await client.list<InvitationView>('/invitations'), (found) =>
        printTable(found, { ...grantColumns, expires: ({ expiresAt }) => timePart(expiresAt) }, 'No invitation waits.'),
      ),
    ),
  );

  apiCommand(group, 'uninvite <email>', 'Revoke an invitation', 'postern members uninvite dev@example.com').action(
    withClient(async (client, options, reference) => {
      const { id, email } = await findByEmail<InvitationView>(client, 'invitation', reference);
      await client.delete(`/invitations/${id}`);
      show(options, { id, revoked: true }, () => print(`Revoked the invitation of ${email}.`));
    }),
  );

  withGrant(
    apiCommand(
      group,
      'update <email>',
      "Change a member's role or workspaces",
      'postern members update dev@example.com --role viewer',
    ),
  ).action(
    withClient<Grant>(async (client, options, reference) => {
      if (!options.role && !options.workspaces && !options.allWorkspaces)
        throw new CliError('Give --role, --workspaces or --all-workspaces.', 'invalid');
      const { id } = await findByEmail<MemberView>(client, 'member', reference);
      const changed = await client.patch<MemberView>(`/members/${id}`, await grantOf(client, options));
      show(options, changed, () => printTable([changed], memberColumns));
    }),
  );

  apiCommand(
    group,
    'remove <email>',
    'Remove a member, and revoke the keys that they made',
    'postern members remove dev@example.com',
  )
    .option('--keep-keys', 'let their keys go on working')
    .option(...yesOption)
    .action(
      withClient<{ keepKeys?: boolean; yes?: boolean }>(async (client, options, reference) => {
        const { id, email } = await findByEmail<MemberView>(client, 'member', reference);
        const { effects } = await client.get<Deletion>(`/members/${id}/deletion`);
        for (const line of describeEffects(options.keepKeys ? withoutKeys(effects) : effects)) note(line);
        await confirm(`Remove ${email}?`, options);
        await client.delete(`/members/${id}`, { revokeKeys: !options.keepKeys });
        show(options, { id, deleted: true }, () => print(`Removed ${email}.`));
      }),
    );

  apiCommand(
    program,
    'owner-link',
    'Print a link that creates an owner; needs the admin key',
    'postern owner-link',
    'POSTERN_API_KEY=$POSTERN_ADMIN_KEY postern owner-link',
  ).action(
    withClient(async (client, options) => {
      const link = await client.post<OwnerLinkView>('/owner-links', {});
      showLink(options, link, `creates ${link.hasOwner ? 'another' : 'the first'} owner`);
    }),
  );

  apiCommand(
    program,
    'reset-password <email>',
    'Print a link with which a member sets a new password',
    'postern reset-password dev@example.com',
  ).action(
    withClient(async (client, options, email) =>
      showLink(options, await client.post<LinkView>('/reset-links', { email }), `sets the password of ${email}`),
    ),
  );
}
