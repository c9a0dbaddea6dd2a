import { type Command, Option } from 'commander';
import type { OrganizationView } from '../../core/api/organization.ts';
import { presets } from '../../core/limits.ts';
import type { Client } from '../client.ts';
import { apiCommand, withClient } from '../define.ts';
import { fieldsJson } from '../fields.ts';
import { printFields, show } from '../output.ts';
import { pick } from '../resolve.ts';

const currentId = async (client: Client) => (await client.get<{ organizationId: string }>('/me')).organizationId;

function printOrganization({ id, name, preset }: OrganizationView) {
  const { syncWaitSeconds, depth, linkCallsPerMinute } = presets[preset];
  printFields({
    Organization: `${name} (${id})`,
    Preset: preset,
    'Longest sync wait': `${syncWaitSeconds} s`,
    'Call depth': depth,
    'Link calls a minute': linkCallsPerMinute ?? 'unlimited',
  });
}

export function organization(program: Command) {
  const group = program.command('organization').description("Show or change the organization's name and preset");

  apiCommand(group, 'show', 'Show the limits on calls between its webhooks', 'postern organization show').action(
    withClient(async (client, options) => {
      const all = await client.list<OrganizationView>('/organizations');
      show(options, pick('organization', all, await currentId(client)), printOrganization);
    }),
  );

  apiCommand(group, 'update', 'Change its name or preset', 'postern organization update --preset pro')
    .option('--name <name>', 'a new name')
    .addOption(
      new Option('--preset <preset>', 'the limits on calls between its webhooks').choices(Object.keys(presets)),
    )
    .action(
      withClient<{ name?: string; preset?: string }>(async (client, options) => {
        const changes = fieldsJson({}, { name: options.name, preset: options.preset });
        show(
          options,
          await client.patch<OrganizationView>(`/organizations/${await currentId(client)}`, changes),
          printOrganization,
        );
      }),
    );
}
