import { z } from 'zod';
import { presets } from '../limits.ts';
import { time } from './common.ts';

export const linkSchema = z.strictObject({
  mode: z.enum(['sync', 'async']).default('sync').describe("`sync` waits until the target's flow ends."),
  timeoutSeconds: z
    .int()
    .min(1)
    .max(presets.enterprise.syncWaitSeconds)
    .default(30)
    .describe("The longest wait. The organization's preset may shorten it."),
  enabled: z.boolean().default(true),
});

export const newLinkSchema = linkSchema.extend({
  sourceId: z.string().describe('The webhook whose events fire it.'),
  sourceNodeId: z
    .string()
    .nullable()
    .default(null)
    .describe("An AI node of the source's flow, whose answers fire it instead."),
  targetId: z.string(),
});

/** As the source's ledger holds it. */
export interface Link extends z.output<typeof linkSchema> {
  id: string;
  sourceNodeId: string | null;
  targetId: string;
}

export const linkEndSchema = z.object({
  webhookId: z.string(),
  workspaceId: z.string(),
  name: z.string().nullable().describe('Null when its workspace is beyond your reach.'),
  workspaceName: z.string().nullable(),
});

export type LinkEnd = z.output<typeof linkEndSchema>;

export const linkViewSchema = z
  .object({
    id: z.string(),
    kind: z.enum(['link', 'tool']).describe('A `tool` is read-only here: it is a setting of its AI node.'),
    source: linkEndSchema,
    sourceNodeId: z.string().nullable(),
    sourceNodeName: z.string().nullable(),
    target: linkEndSchema,
    ...linkSchema.shape,
    state: z.enum(['active', 'paused', 'waiting']).describe('`waiting`: an end is disabled or does not consent.'),
    reason: z.string().nullable().describe('What it is waiting for.'),
    firedCount: z.int(),
    lastFiredAt: time.nullable(),
    createdAt: time,
  })
  .meta({ id: 'Link' });

export type LinkView = z.output<typeof linkViewSchema>;

const nodeOrChainSchema = z.object({
  kind: z.enum(['node', 'chain']),
  name: z.string().describe('Of the Webhook node, or of the destination whose replies are chained.'),
  sourceId: z.string(),
  sourceName: z.string(),
  targetId: z.string(),
});

export type NodeOrChain = z.output<typeof nodeOrChainSchema>;

export const linksOfWebhookSchema = z.object({
  outgoing: z.array(linkViewSchema),
  incoming: z.array(linkViewSchema),
  nodesAndChains: z
    .array(nodeOrChainSchema)
    .describe('The Webhook nodes and chains that lead from or to this webhook.'),
  waitingCount: z.int().describe("Links that wait for this webhook's `internalCalls`."),
});

export const candidatesQuery = z.strictObject({
  direction: z.enum(['outgoing', 'incoming']).default('outgoing'),
  sourceNodeId: z.string().optional().describe('For a link from this AI node.'),
});
