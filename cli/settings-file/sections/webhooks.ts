import pMap from 'p-map';
import type { WebhookView } from '../../../core/api/webhook.ts';
import { withSecretMasks } from '../../../core/settings-file/masks.ts';
import { webhookEntry } from '../../../core/settings-file/schema.ts';
import { CliError } from '../../errors.ts';
import { byName } from '../exporting.ts';
import type { Entry, Planning } from '../planning.ts';
import { CONCURRENCY, deletion, ifUnchanged, type Section, type Step, uniquelyNamed } from '../section.ts';
import { exportDestinations, type Parent, planDestinations, undelivered } from './destinations.ts';

const KIND = 'webhook';

/** A guess between two would hand one's URL to the other. */
function named(webhooks: WebhookView[], name: string | undefined): WebhookView | undefined {
  const found = webhooks.filter((each) => each.name === name);
  if (found.length < 2) return found[0];
  const ids = found.map(({ id }) => id).join(', ');
  throw new CliError(
    `More than one webhook is named "${name}": ${ids}. A file knows them by name, so use "postern webhooks update ID --name NAME".`,
    'conflict',
  );
}

type Wanted = Entry & { name: string; current?: WebhookView };

function pairUp(planning: Planning, entries: Wanted[]): WebhookView[] {
  const { webhooks } = planning.workspace;
  for (const entry of entries) entry.current = named(webhooks, entry.name);
  const isFree = (webhook: WebhookView) => !entries.some(({ current }) => current === webhook);
  for (const entry of entries) entry.current ??= named(webhooks.filter(isFree), planning.text(entry, 'renamedFrom'));
  return webhooks.filter(isFree);
}

async function planWebhook(planning: Planning, entry: Wanted): Promise<Step[]> {
  const { client } = planning;
  const { at, name, current } = entry;
  const { destinations: _, renamedFrom: __, ...fields } = entry.fields;
  const parent: Parent = { name, id: current?.id, destinations: current?.destinations ?? [] };
  const answer = await planning.ask({
    at,
    fields,
    kind: KIND,
    id: current?.id,
    stored: current && withSecretMasks(current),
  });
  const below = await planDestinations(planning, entry, parent);
  if (!answer?.changes.length) return below;

  const run = async () => {
    if (current) {
      await client.call('PATCH', `/webhooks/${current.id}`, { body: answer.body(), headers: ifUnchanged(current) });
      return { id: current.id };
    }
    const { id, url } = await client.post<WebhookView>('/webhooks', {
      ...answer.body(),
      workspaceId: client.workspaceId,
    });
    parent.id = id;
    planning.announce('webhooks', name, id);
    return { id, url };
  };
  return [{ action: current ? 'update' : 'create', kind: KIND, name, changes: answer.changes, run }, ...below];
}

export const webhooks: Section = {
  export(exporting) {
    const all = exporting.workspace.webhooks;
    for (const { name } of all) named(all, name);
    return {
      webhooks: byName(all).map((webhook) => ({
        ...exporting.entry(webhookEntry, { ...withSecretMasks(webhook), destinations: [] }, [webhook.name]),
        ...(webhook.destinations.length > 0 && { destinations: exportDestinations(exporting, webhook) }),
      })),
    };
  },

  async plan(planning, file) {
    // With --prune, a file that was cut short must not read as a wish for none.
    if (!file.fields['webhooks']) planning.source.refuse([], 'webhooks', 'is required; for none, write "webhooks: []"');
    const entries: Wanted[] = uniquelyNamed(planning, planning.entries(file, 'webhooks'));
    const others = pairUp(planning, entries);
    for (const { name, current } of entries) planning.announce('webhooks', name, current?.id);
    const steps = (await pMap(entries, (entry) => planWebhook(planning, entry), { concurrency: CONCURRENCY })).flat();
    const deletions = byName(others).map(({ id, name, destinations }) => ({
      ...deletion(planning, KIND, name, '/webhooks', id),
      obstacle: undelivered(destinations),
    }));
    // Webhooks go first, since a destination may chain to any of them.
    return [...steps.toSorted((a, b) => Number(b.kind === KIND) - Number(a.kind === KIND)), ...deletions];
  },
};
