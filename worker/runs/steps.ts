import type { FlowNode } from '../../core/flows/flow.ts';
import { isPure, runPureNode, stepMsOf } from '../../core/flows/nodes/index.ts';
import type { Resumption } from '../../core/flows/outcome.ts';
import { runnerLimits } from '../../core/limits.ts';
import { parseJson } from '../../core/payloads/value.ts';
import type { NodeTask, Task } from '../../core/runs/state.ts';
// Carries out one task of a run.
import { sha256Hex } from '../../core/secrets/crypto.ts';
import type { Scope } from '../../core/templates/scope.ts';
import { SECOND_MS } from '../../core/units.ts';
import { SETTLE_MS } from '../../durable-objects/protocol.ts';
import { openCredential } from '../flows/credentials.ts';
import { runEffectNode } from '../flows/nodes/index.ts';
import type { Running } from './context.ts';
import { runChain, runLink, runTool, runWebhookNode } from './firings.ts';

/** An effect, which reaches beyond the run and may take `withinMs`; or a step that is worked out on the spot. */
export type Work = { withinMs: number; perform(): Promise<void> } | { compute(): void };

export const timeFor = (work: Work) => ('withinMs' in work ? work.withinMs : 0);

/** Whether there is time to do the work, and then to settle it. */
export const fitsBefore = (work: Work, deadline: number, now: number) => now + timeFor(work) + SETTLE_MS <= deadline;

function scopeAt({ scope, walk, journal: { trail } }: Running, task: NodeTask): Scope {
  return {
    ...scope,
    flow: { record: () => trail.recordAt(task), resultOf: (name) => trail.outputOf(walk.flow, name, task) },
  };
}

function resumptionOf({ resumption }: NodeTask): Resumption | undefined {
  if (!resumption) return undefined;
  const { memo, answer } = resumption;
  return { memo, answer: 'result' in answer ? { result: parseJson(answer.result) } : answer };
}

async function performEffect(running: Running, task: NodeTask, node: FlowNode) {
  const { env, settings, event, runId, walk } = running;
  const startedAt = Date.now();
  const outcome = await runEffectNode(node, {
    env,
    settings,
    runId,
    scope: scopeAt(running, task),
    eventId: event.id,
    hops: event.hops + 1,
    idempotencyKey: `${runId}-${(await sha256Hex(task.path)).slice(0, 16)}`,
    attempt: (task.retry?.retriesSpent ?? 0) + 1,
    resumption: resumptionOf(task),
    credential: (name) => openCredential(env, settings.workspace.id, name),
  });
  walk.apply({ task, node, startedAt, now: Date.now() }, outcome);
}

const firing = (perform: () => Promise<void>): Work => ({ withinMs: runnerLimits.firingSeconds * SECOND_MS, perform });

function workOfNode(running: Running, task: NodeTask, now: number): Work {
  const { walk, journal } = running;
  const node = walk.nodeOf(task);
  if (!node) {
    const told = { nodeId: task.nodeId, name: task.nodeId, type: 'missing', startedAt: now, status: 'failed' } as const;
    const reason = 'the flow no longer has this node';
    return { compute: () => journal.fail(task, journal.record(task, { ...told, reason }, now), reason, now) };
  }
  if (node.type === 'webhook') return firing(() => runWebhookNode(running, task, node));
  if (!isPure(node)) return { withinMs: stepMsOf(node), perform: () => performEffect(running, task, node) };
  return {
    compute() {
      const outcome = runPureNode(node, scopeAt(running, task));
      walk.apply({ task, node, startedAt: now, now: Date.now() }, outcome);
    },
  };
}

export function workOf(running: Running, task: Task, now: number): Work {
  switch (task.kind) {
    case 'start':
      return { compute: () => running.walk.start(task, now) };
    case 'pause':
      return { compute: () => running.journal.replace(task, []) };
    case 'node':
      return workOfNode(running, task, now);
    case 'link':
      return firing(() => runLink(running, task));
    case 'tool':
      return firing(() => runTool(running, task));
    case 'chain':
      return firing(() => runChain(running, task));
  }
}
