import type { RunSummary } from '../../../core/api/run.ts';
import type { WebhookView } from '../../../core/api/webhook.ts';
import { withSecretMasks } from '../../../core/settings-file/masks.ts';
import { webhookEntry } from '../../../core/settings-file/schema.ts';
import { CliError } from '../../errors.ts';
import { byName } from '../exporting.ts';
import type { Entry, Planning } from '../planning.ts';
import { deletion, ifUnchanged, type Section, type Step, uniquelyNamed } from '../section.ts';
import { listUnfinishedRuns } from '../unfinished-runs.ts';
import { firedIds, type StoredWebhook } from '../workspace.ts';
import { exportDestinations, type Parent, planDestinations, undelivered } from './destinations.ts';
import { exportFlow, planFlow } from './flows.ts';
import { exportLinks, planLinks } from './links.ts';

const KIND = 'webhook';

/** Anything may refer to any webhook, `sync` needs its flow, and a flow may hold the destinations. */
const ORDER = [KIND, 'flow', 'response mode', 'destination', 'link'];

const WRITTEN_APART = { destinations: undefined, flow: undefined, links: undefined };

/** A guess between two would hand one's URL to the other. */
function named(webhooks: StoredWebhook[], name: string | undefined): StoredWebhook | undefined {
  const found = webhooks.filter((each) => each.name === name);
  if (found.length < 2) return found[0];
  const ids = found.map(({ id }) => id).join(', ');
  throw new CliError(
    `More than one webhook is named "${name}": ${ids}. A file knows them by name, so use "postern webhooks update ID --name NAME".`,
    'conflict',
  );
}

type Wanted = Entry & { name: string; current?: StoredWebhook };

function pairUp(planning: Planning, entries: Wanted[]): StoredWebhook[] {
  const { webhooks } = planning.workspace;
  for (const entry of entries) entry.current = named(webhooks, entry.name);
  const isFree = (webhook: StoredWebhook) => !entries.some(({ current }) => current === webhook);
  for (const entry of entries) entry.current ??= named(webhooks.filter(isFree), planning.text(entry, 'renamedFrom'));
  return webhooks.filter(isFree);
}

function turnSync({ client }: Planning, parent: Parent): Step {
  const run = async () => ({
    id: (await client.patch<WebhookView>(`/webhooks/${parent.id}`, { responseMode: 'sync' })).id,
  });
  const changes = [{ path: 'responseMode', from: 'none', to: 'sync' }];
  return { action: 'update', kind: 'response mode', name: parent.name, changes, run };
}

async function whyKept({ client }: Planning, id: string, runs: RunSummary[]): Promise<string | undefined> {
  const deliveries = undelivered((await client.get<WebhookView>(`/webhooks/${id}`)).destinations);
  const own = runs.filter(({ webhookId }) => webhookId === id);
  if (deliveries || own.length === 0) return deliveries;
  const pending = own.filter(({ status }) => status === 'pending').length;
  return `it has ${pending} pending and ${own.length - pending} failed runs. Finish or cancel them first`;
}

/** Where webhooks fire each other, the first to go is still fired by a later one, and its deletion takes `force`. */
function deleting(planning: Planning, { id, name }: StoredWebhook, later: StoredWebhook[]): Step {
  const { client } = planning;
  const obstacle = async () =>
    (await whyKept(planning, id, (await planning.unfinishedRuns()).runs)) ??
    planning.neededByRuns(({ webhookIds }) => webhookIds.includes(id));
  const step = { ...deletion(planning, KIND, name, '/webhooks', id), obstacle };
  if (!later.some((each) => firedIds(each).includes(id))) return step;

  const run = async () => {
    // `force` also skips the API's check for undelivered events.
    const why = await whyKept(planning, id, await listUnfinishedRuns(client, id));
    if (why) throw new CliError(why, 'conflict');
    await client.delete(`/webhooks/${id}`, { force: true });
    return { id };
  };
  return { ...step, run };
}

/** A webhook that stays because the file refers to it keeps the webhooks that it fires, and their credentials. */
function keepWhatStays({ referredTo, workspace }: Planning, others: StoredWebhook[]) {
  const staying = new Set(others.filter(({ id }) => referredTo.has(id)));
  for (const webhook of staying) {
    referredTo.add(webhook.id);
    const fired = firedIds(webhook);
    for (const other of others) if (fired.includes(other.id)) staying.add(other);
    for (const { id, usedBy } of workspace.credentials)
      if (usedBy.some(({ webhookId }) => webhookId === webhook.id)) referredTo.add(id);
  }
}

/** A webhook cannot be deleted while a node or a chain of another fires it. */
function callersFirst(all: StoredWebhook[]): StoredWebhook[] {
  const seen = new Set<StoredWebhook>();
  const fired = new Map(all.map((webhook) => [webhook, firedIds(webhook)]));
  const withCallers = (webhook: StoredWebhook): StoredWebhook[] => {
    if (seen.has(webhook)) return [];
    seen.add(webhook);
    const callers = all.filter((each) => fired.get(each)?.includes(webhook.id));
    return [...callers.flatMap(withCallers), webhook];
  };
  return all.flatMap(withCallers);
}

async function planWebhook(planning: Planning, entry: Wanted): Promise<Step[]> {
  const { client } = planning;
  const { at, name, current } = entry;
  const { destinations: _, renamedFrom: __, links: ___, flow, ...fields } = entry.fields;
  const turnsSync =
    Boolean(flow) && planning.text(entry, 'responseMode') === 'sync' && current?.responseMode !== 'sync';
  if (turnsSync) fields['responseMode'] = 'none';
  const parent: Parent = { name, id: current?.id, destinations: current?.destinations ?? [] };
  const answer = await planning.ask({
    at,
    fields,
    kind: KIND,
    id: current?.id,
    stored: current && withSecretMasks(current),
  });
  const below = [
    ...(await planLinks(planning, entry, parent, current)),
    ...(await planFlow(planning, entry, parent, current)),
    ...(turnsSync ? [turnSync(planning, parent)] : []),
    ...(await planDestinations(planning, entry, parent)),
  ];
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
    planning.announce('wh', name, id);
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
        ...exporting.entry(webhookEntry, { ...withSecretMasks(webhook), ...WRITTEN_APART }, [webhook.name]),
        ...(webhook.destinations.length > 0 && { destinations: exportDestinations(exporting, webhook) }),
        ...exportFlow(exporting, webhook),
        ...exportLinks(exporting, webhook),
      })),
    };
  },

  async plan(planning, file) {
    // With --prune, a file that was cut short must not read as a wish for none.
    if (!file.fields['webhooks']) planning.source.refuse([], 'webhooks', 'is required; for none, write "webhooks: []"');
    const entries: Wanted[] = uniquelyNamed(planning, planning.entries(file, 'webhooks'));
    const others = pairUp(planning, entries);
    for (const { name, current } of entries) planning.announce('wh', name, current?.id);
    const steps = (await Promise.all(entries.map((entry) => planWebhook(planning, entry)))).flat();
    keepWhatStays(planning, others);
    const deletions = callersFirst(byName(others)).map((each, index, all) =>
      deleting(planning, each, all.slice(index + 1)),
    );
    return [...steps.toSorted((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind)), ...deletions];
  },
};
