import { isRecord } from '../../../core/api/patch.ts';
import { pathText } from '../../../core/api/validate.ts';
import { flowSchema } from '../../../core/flows/flow.ts';
import { mapTexts, valueAt } from '../../../core/settings-file/trees.ts';
import type { Exporting } from '../exporting.ts';
import type { Entry, Planning } from '../planning.ts';
import { ifUnchanged, type Step } from '../section.ts';
import { referentAt, type StoredWebhook } from '../workspace.ts';
import type { Parent } from './destinations.ts';

const KIND = 'flow';

export const exportFlow = (exporting: Exporting, { name, flow }: StoredWebhook) =>
  flow && flow.nodes.length > 0 && { flow: exporting.entry(flowSchema, { ...flow }, [name]) };

/** Keeps the credentials that it names from being pruned, and refuses a reference to its own webhook. */
function noteReferences(planning: Planning, { at, fields }: Entry, { name }: Parent) {
  mapTexts(fields, (written, path) => {
    const text = planning.environment.fill(written).text.trim();
    if (referentAt(path) && text === name) planning.source.refuse(at, pathText(path), 'must be another webhook');
    const credential =
      path.at(-1) === 'credential' && planning.workspace.credentials.find((each) => each.name === text);
    if (credential) planning.referredTo.add(credential.id);
  });
}

export async function planFlow(
  planning: Planning,
  webhook: Entry,
  parent: Parent,
  current?: StoredWebhook,
): Promise<Step[]> {
  const { name } = parent;
  const responseMode = planning.text(webhook, 'responseMode') ?? 'none';
  const exists = Boolean(current?.flow?.nodes.length);
  const saving = (flow: () => object) => async () => {
    const headers = ifUnchanged({ revision: current?.flow?.version ?? 0 });
    await planning.client.call('POST', `/webhooks/${parent.id}/flow`, { body: flow(), headers });
    return { id: `${parent.id}` };
  };

  const fields = webhook.fields['flow'];
  if (fields === undefined || fields === null) {
    const obstacle = () => (responseMode === 'sync' ? "its webhook's responseMode is sync" : undefined);
    const run = saving(() => ({ nodes: [], edges: [] }));
    return exists ? [{ action: 'delete', kind: KIND, name, changes: [], obstacle, run }] : [];
  }
  if (!isRecord(fields)) {
    planning.source.refuse(webhook.at, 'flow', 'must have nodes and edges');
    return [];
  }

  const entry = { at: [...webhook.at, 'flow'], fields };
  noteReferences(planning, entry, parent);
  const expecting = { responseMode, credentials: Object.fromEntries(planning.credentialTypes) };
  // In the file's order, so that a URL whose key is kept stays with its own node.
  const nodes = [fields['nodes']]
    .flat()
    .map((node) => current?.flow?.nodes.find(({ id }) => id === valueAt(node, ['id'])));
  const answer = await planning.ask({ ...entry, kind: KIND, id: current?.id, stored: { nodes }, expecting });
  if (!answer?.changes.length) return [];
  return [
    { action: exists ? 'update' : 'create', kind: KIND, name, changes: answer.changes, run: saving(answer.body) },
  ];
}
