import type { LinkView } from '../../../core/api/link.ts';
import { linkLimits } from '../../../core/limits.ts';
import { linkEntry } from '../../../core/settings-file/schema.ts';
import { valueAt } from '../../../core/settings-file/trees.ts';
import { ApiError } from '../../client.ts';
import type { Exporting } from '../exporting.ts';
import type { Answer, Entry, Planning } from '../planning.ts';
import { deletion, type Step } from '../section.ts';
import { anyWebhook, nameOf, type StoredWebhook } from '../workspace.ts';
import type { Parent } from './destinations.ts';

const KIND = 'link';

type StoredLink = StoredWebhook['links'][number];

export function exportLinks(exporting: Exporting, webhook: StoredWebhook) {
  const links = webhook.links.map((link) => exporting.entry(linkEntry, link, []));
  return links.length > 0 && { links };
}

const linkName = ({ name }: Parent, nodeId: string | null, target: string) =>
  `${nodeId === null ? name : `${name}/${nodeId}`} -> ${target}`;

/** In the flow that the webhook will have. */
function isAiNode({ fields }: Entry, current: StoredWebhook | undefined, nodeId: string) {
  const nodes = valueAt(fields['flow'] ?? current?.flow, ['nodes']);
  return (
    Array.isArray(nodes) && nodes.some((node) => valueAt(node, ['id']) === nodeId && valueAt(node, ['type']) === 'ai')
  );
}

async function write({ client }: Planning, parent: Parent, stored: StoredLink | undefined, answer: Answer) {
  const { targetId, sourceNodeId, ...settings } = answer.body();
  const { id } = await (stored
    ? client.patch<LinkView>(`/links/${stored.id}`, settings)
    : client.post<LinkView>('/links', { ...settings, targetId, sourceNodeId, sourceId: parent.id }));
  return { id };
}

/** A link from an AI node has already gone if the new flow lacks that node. */
function removal(planning: Planning, parent: Parent, { id, sourceNodeId, targetId }: StoredLink): Step {
  const name = linkName(parent, sourceNodeId, nameOf(planning.workspace, anyWebhook, targetId));
  const step = deletion(planning, KIND, name, '/links', id);
  const unlessGone = (error: unknown) => {
    if (error instanceof ApiError && error.failure === 'notFound') return { id };
    throw error;
  };
  return { ...step, run: () => step.run().catch(unlessGone) };
}

export async function planLinks(
  planning: Planning,
  webhook: Entry,
  parent: Parent,
  current?: StoredWebhook,
): Promise<Step[]> {
  const { source } = planning;
  const entries = planning.entries(webhook, 'links');
  const others = new Set(current?.links);
  const seen = new Set<string>();
  const steps: Step[] = [];
  for (const entry of entries) {
    const [target = '', nodeId = null] = ['targetId', 'sourceNodeId'].map((field) => planning.text(entry, field));
    const targetId = target && planning.idOf(anyWebhook, target, (text) => source.refuse(entry.at, 'targetId', text));
    const pair = `${nodeId} ${targetId ?? target}`;
    if (target === parent.name || targetId === parent.id)
      source.refuse(entry.at, 'targetId', 'must be another webhook');
    if (seen.has(pair)) source.refuse(entry.at, 'targetId', `"${target}" is linked twice`);
    if (nodeId !== null && !isAiNode(webhook, current, nodeId))
      source.refuse(entry.at, 'sourceNodeId', "is not the id of an AI node of this webhook's flow");
    seen.add(pair);

    const stored = [...others].find((link) => link.targetId === targetId && link.sourceNodeId === nodeId);
    if (stored) others.delete(stored);
    const answer = await planning.ask({ ...entry, kind: KIND, id: stored?.id });
    if (!answer?.changes.length) continue;
    steps.push({
      action: stored ? 'update' : 'create',
      kind: KIND,
      name: linkName(parent, nodeId, target),
      changes: answer.changes.filter(({ path }) => path !== 'targetId' && path !== 'sourceNodeId'),
      run: () => write(planning, parent, stored, answer),
    });
  }
  const most = linkLimits.linksPerWebhook;
  if (entries.length + others.size > most)
    source.refuse(webhook.at, 'links', `can be at most ${most}, with those that are not in the file`);
  return [...steps, ...[...others].map((link) => removal(planning, parent, link))];
}
