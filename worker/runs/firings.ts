// The steps that fire another webhook: a Webhook node, a link, a tool and a chain.
import { base64 } from '@scure/base';
import type { FlowNode } from '../../core/flows/flow.ts';
import { plainFailure } from '../../core/flows/outcome.ts';
import { parseLedgerId, toolIdOf } from '../../core/ids.ts';
import { linkLimits, presets } from '../../core/limits.ts';
import { parseJson } from '../../core/payloads/value.ts';
import type { ChainTask, Input, LinkTask, NodeTask, Step, ToolTask } from '../../core/runs/state.ts';
import { KiB, SECOND_MS } from '../../core/units.ts';
import type { FlowEnd } from '../../durable-objects/protocol.ts';
import { askLedger } from '../ledgers.ts';
import { type Called, callWebhook, type Cargo, DELETED } from './calling.ts';
import type { Running } from './context.ts';

/** The end of the other flow wakes a waiting run. It also looks by itself this often, in case that call is lost. */
const LOOK_AGAIN_MS = 10 * SECOND_MS;

/** An event that is plain text, or cannot be parsed, crosses as it came. */
function cargoAt({ journal, scope }: Running, input: Input): Cargo {
  const parsed = scope.payload.parse();
  if ((parsed.ok && parsed.kind !== 'text') || !journal.trail.isEventAt(input))
    return { value: journal.trail.recordAt(input) };
  const headers = Object.entries(scope.headers).filter(
    ([name]) => name === 'content-type' || name === 'content-encoding',
  );
  return { bytes: scope.payload.bytes, headers: Object.fromEntries(headers) };
}

const stepOf = (called: Called, webhookId: string) =>
  called.status === 'fired'
    ? ({ status: 'succeeded', reason: null, target: { webhookId, eventId: called.eventId } } as const)
    : ({ status: 'skipped', reason: called.reason, target: { webhookId, eventId: null } } as const);

function warnOf({ journal, event }: Running, step: Pick<Step, 'nodeId' | 'name' | 'status' | 'reason'>) {
  if (step.status === 'succeeded' || step.status === 'waiting') return;
  const text = step.status === 'skipped' ? `skipped, since ${step.reason}` : `${step.reason}`;
  journal.log('warning', step, { summary: text }, Date.now());
  console.warn(`${step.name}: ${text}. Correlation id: ${event.caller?.correlationId ?? event.id}`);
}

export async function runWebhookNode(running: Running, task: NodeTask, node: FlowNode<'webhook'>) {
  const startedAt = Date.now();
  const { webhookId: targetId } = node.settings;
  const caller = { type: 'node', id: node.id, mark: node.id, waits: false } as const;
  const cargo = cargoAt(running, task);
  const called = await callWebhook(running, { ...caller, source: 'flow-node', targetId, path: task.path, cargo });
  const context = { task, node, startedAt, now: Date.now() };
  // The record has no other way there, so a target that will not take it is a failure, which can be resumed.
  if (called.status === 'refused') return running.walk.apply(context, { ...plainFailure(called.reason), status: null });
  const told = stepOf(called, targetId);
  running.walk.applyFiring(context, told);
  warnOf(running, { ...told, nodeId: node.id, name: node.name });
}

export async function runChain(running: Running, task: ChainTask) {
  const { journal } = running;
  const { webhookId: targetId, destinationId: id, reply } = task;
  const startedAt = Date.now();
  const caller = { source: 'chain', type: 'destination', id, mark: id, waits: false, targetId, path: '' } as const;
  const called: Called = reply
    ? await callWebhook(running, {
        ...caller,
        cargo: {
          bytes: new Uint8Array(base64.decode(reply.base64)),
          headers: reply.contentType ? { 'content-type': reply.contentType } : {},
        },
      })
    : {
        name: targetId,
        status: 'refused',
        reason: `the reply broke off, or is over ${linkLimits.chainReplyBytes / KiB} KiB`,
      };
  const told = { ...stepOf(called, targetId), name: `Chain to ${called.name}`, type: 'chain', startedAt };
  const now = Date.now();
  if (called.status === 'refused')
    return journal.fail(task, journal.record(task, { ...told, status: 'failed' }, now), called.reason, now);
  warnOf(running, journal.record(task, told, now));
  journal.replace(task, []);
}

/** The other run's own reason stays there: it may quote that event, or be in another workspace. */
function endingOf(end: FlowEnd | null | undefined, seconds: number): Pick<Step, 'status' | 'reason'> {
  if (end === null) return { status: 'timed_out', reason: `its flow did not end within ${seconds} s, and goes on` };
  if (end === undefined) return { status: 'failed', reason: DELETED };
  return end.error === null
    ? { status: 'succeeded', reason: null }
    : { status: 'failed', reason: 'its flow failed or was cancelled' };
}

/** Parks the task while the other flow goes on. Otherwise it gives that flow's end, or null once the time is up. */
async function endOfWait(
  running: Running,
  task: LinkTask | ToolTask,
  { step, until }: NonNullable<LinkTask['waiting']>,
) {
  const { env, journal } = running;
  const target = parseLedgerId('evt', step.target?.eventId ?? '');
  const end = target && (await askLedger(env, target.ledger, (stub) => stub.flowEnd(target.seq)));
  const now = Date.now();
  if (end === null && now < until) {
    Object.assign(task, { waiting: { step, until }, dueAt: Math.min(until, now + LOOK_AGAIN_MS) });
    return undefined;
  }
  const seconds = Math.round((until - step.startedAt) / SECOND_MS);
  const outcome = end === undefined ? { error: DELETED, result: null } : end;
  const result = task.kind === 'tool' ? toolResultOf(answerOf(outcome)) : null;
  warnOf(running, journal.record(task, { ...step, ...endingOf(end, seconds), result }, now));
  return outcome;
}

/** Records the firing of a link or a tool. With a time to wait, it leaves the task waiting. */
function recordFiring(
  running: Running,
  task: LinkTask | ToolTask,
  told: Parameters<Running['journal']['record']>[1],
  countAs: string,
  waitSeconds: number,
) {
  const { journal, settings } = running;
  const fired = told.status === 'succeeded';
  const seconds = Math.min(waitSeconds, presets[settings.organization.preset].syncWaitSeconds);
  const step = journal.record(task, fired && seconds > 0 ? { ...told, status: 'waiting' } : told, Date.now());
  warnOf(running, step);
  if (fired) journal.countFiring(countAs);
  if (step.status === 'waiting') task.waiting = { step, until: step.startedAt + seconds * SECOND_MS };
}

/** A link from an AI node carries that node's answer, so the webhook's consent and its validator do not apply. */
function reasonNotToLink({ settings, journal }: Running, sourceNodeId: string | null): string | undefined {
  const { name, enabled, internalCalls } = settings.webhook;
  if (!enabled) return `${name} is disabled`;
  if (sourceNodeId !== null) return undefined;
  if (!internalCalls) return `${name} has internal calls off`;
  return journal.state.withheld ? 'the Schema Validator did not accept the event' : undefined;
}

async function fireLink(running: Running, task: LinkTask) {
  const { settings, journal } = running;
  const link = settings.links.find(({ id, enabled }) => enabled && id === task.linkIds[0]);
  if (!link) return;
  const { id, targetId, sourceNodeId: nodeId } = link;
  const startedAt = Date.now();
  const waits = link.mode === 'sync';
  const called = await callWebhook(running, {
    source: 'flow-link',
    targetId,
    waits,
    objection: reasonNotToLink(running, nodeId),
    mark: id,
    path: `${task.path}/${id}`,
    ...(nodeId === null
      ? { type: 'webhook', id: settings.webhookId, cargo: cargoAt(running, task) }
      : { type: 'ai-node', id: nodeId, cargo: { value: journal.trail.outputAt(task) } }),
  });
  const told = { ...stepOf(called, targetId), name: `Link to ${called.name}`, type: 'link', nodeId, startedAt };
  recordFiring(running, task, told, id, waits ? link.timeoutSeconds : 0);
}

export async function runLink(running: Running, task: LinkTask) {
  if (!task.waiting) await fireLink(running, task);
  if (task.waiting && (await endOfWait(running, task, task.waiting)) === undefined) return;
  const { kind, parent, item, path } = task;
  const linkIds = task.linkIds.slice(1);
  running.journal.replace(task, linkIds.length > 0 ? [{ kind, parent, item, path, linkIds }] : []);
}

function answerOf(end: FlowEnd | null) {
  if (!end) return { error: 'The webhook got the call, but its flow did not end in time.' };
  return end.error === null ? { result: end.result ?? '{"status":"accepted"}' } : { error: end.error };
}

/** What the model is told, as the output of the tool's step. */
const toolResultOf = (answer: { result: string } | { error: string }) =>
  'result' in answer ? answer.result : JSON.stringify(answer);

export async function runTool(running: Running, task: ToolTask) {
  const { nodeId, webhookId: targetId, parent, item, path, memo } = task;
  const resume = (answer: { result: string } | { error: string }) =>
    running.journal.replace(task, [{ kind: 'node', nodeId, parent, item, path, resumption: { memo, answer } }]);

  if (!task.waiting) {
    const startedAt = Date.now();
    const caller = { source: 'ai-tool', type: 'ai-node', id: nodeId, mark: nodeId, waits: true } as const;
    const called = await callWebhook(running, { ...caller, targetId, path, cargo: { value: parseJson(task.payload) } });
    const told = { ...stepOf(called, targetId), name: `Tool ${called.name}`, type: 'tool', nodeId, startedAt };
    const refusal = called.status === 'fired' ? null : { error: `The tool was not called, since ${called.reason}.` };
    const data = { record: task.payload, result: refusal && toolResultOf(refusal) };
    recordFiring(running, task, { ...told, ...data }, toolIdOf(nodeId, targetId), linkLimits.toolWaitSeconds);
    if (refusal) return resume(refusal);
  }
  const end = task.waiting && (await endOfWait(running, task, task.waiting));
  if (end !== undefined) resume(answerOf(end));
}
