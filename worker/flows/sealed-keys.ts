// Keys that an earlier version saved in HTTP Request nodes. The flow holds masks, and D1 holds the keys encrypted.
import { and, eq } from 'drizzle-orm';
import type { Flow } from '../../core/flows/flow.ts';
import { keysIn } from '../../core/flows/keys.ts';
import type { HttpSettings } from '../../core/flows/nodes/http.ts';
import { sealedFlowKeys } from '../../core/tables/flows.ts';
import { webhooks } from '../../core/tables/settings.ts';
import { settingsDb } from '../database.ts';
import type { Env } from '../env.ts';
import { seal, unseal } from '../settings/seal.ts';

type SettingsByNode = [nodeId: string, HttpSettings][];

const settingsWithKeys = ({ nodes }: Flow): SettingsByNode =>
  nodes.flatMap((node) => (node.type === 'http' && keysIn(node.settings).length > 0 ? [[node.id, node.settings]] : []));

export async function sealKeys(env: Env, webhookId: string, flowKey: number, flow: Flow) {
  const sealed = await seal(env, settingsWithKeys(flow));
  await settingsDb(env).insert(sealedFlowKeys).values({ webhookId, flowKey, sealed }).onConflictDoNothing();
}

/** The flow as it runs. Only one with keys costs a read of D1. */
export async function withKeys(env: Env, ledger: string, flowKey: number, flow: Flow): Promise<Flow> {
  if (settingsWithKeys(flow).length === 0) return flow;
  const [row] = await settingsDb(env)
    .select({ sealed: sealedFlowKeys.sealed })
    .from(sealedFlowKeys)
    .innerJoin(webhooks, eq(webhooks.id, sealedFlowKeys.webhookId))
    .where(and(eq(webhooks.ledger, ledger), eq(sealedFlowKeys.flowKey, flowKey)));
  if (!row) return flow;
  const opened = new Map(await unseal<SettingsByNode>(env, row.sealed));
  const nodes = flow.nodes.map((node) =>
    node.type === 'http' ? { ...node, settings: opened.get(node.id) ?? node.settings } : node,
  );
  return { ...flow, nodes };
}
