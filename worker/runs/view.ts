// A run as the API shows it: each step with its input and output, and with the run that it set off.
import { isLosslessNumber } from 'lossless-json';
import pMap from 'p-map';
import { isoTime } from '../../core/api/common.ts';
import type { Run, StepView } from '../../core/api/run.ts';
import { maskFlow } from '../../core/flows/mask.ts';
import { type LedgerRef, parseLedgerId } from '../../core/ids.ts';
import { runLimits, runnerLimits } from '../../core/limits.ts';
import { Payload } from '../../core/payloads/payload.ts';
import { isObject, parseJson, stringifyValue, type Value } from '../../core/payloads/value.ts';
import type { Step } from '../../core/runs/state.ts';
import { firstRecordOf, Trail } from '../../core/runs/trail.ts';
import { MiB } from '../../core/units.ts';
import { sizeOf } from '../../durable-objects/protocol.ts';
import type { Env } from '../env.ts';
import { withBytes } from '../events/bodies.ts';
import { askLedger } from '../ledgers.ts';

/** A record that passes unchanged is shown at every step, so a page is cut by length as well. */
const PAGE_LENGTH = 4 * MiB;

const { rawJSON } = JSON as unknown as { rawJSON: (text: string) => unknown };

/** In a form that `JSON.stringify` writes with every digit. */
function withEveryDigit(value: Value): unknown {
  if (isLosslessNumber(value)) return rawJSON(value.value);
  if (Array.isArray(value)) return value.map(withEveryDigit);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, withEveryDigit(member)]));
}

async function eventRecord(env: Env, { ledger, seq }: LedgerRef): Promise<Value> {
  const event = await askLedger(env, ledger, (stub) => stub.arrival(seq));
  if (!event?.body || sizeOf(event.body) > runLimits.stepOutputBytes) return null;
  return withBytes(env, ledger, event.body, (bytes) => {
    const payload = new Payload(bytes, event.headers);
    return payload.parse().ok ? firstRecordOf(payload) : null;
  });
}

function dataOf(step: Step, trail: Trail): { input: Value; output: Value } {
  if (step.type === 'tool') {
    // Up to 0.2.0, the model's arguments were stored as the result, and the tool's answer was not stored.
    const [input, output] = step.record === null ? [step.result, null] : [step.record, step.result];
    return { input: parseJson(input ?? 'null'), output: parseJson(output ?? 'null') };
  }
  const passedOn = step.port !== null || step.result !== null;
  const output = passedOn ? trail.outputAt({ parent: step.number, item: null }) : null;
  return { input: step.type === 'chain' ? null : trail.recordAt(step), output };
}

async function viewTarget(
  env: Env,
  { target }: Step,
  maySee: (webhookId: string) => boolean,
): Promise<StepView['target']> {
  const ref = target && maySee(target.webhookId) && parseLedgerId('evt', target.eventId ?? '');
  const run = ref ? await askLedger(env, ref.ledger, (stub) => stub.firstRun(ref.seq)) : null;
  return target && { ...target, run: run ?? null };
}

export async function viewRun(
  env: Env,
  ref: LedgerRef,
  { after, nodeId }: { after: number; nodeId?: string },
  namesInReach: (webhookIds: string[]) => Promise<Map<string, string>>,
): Promise<Run | undefined> {
  const found = await askLedger(env, ref.ledger, (stub) => stub.run(ref, after, nodeId ?? null));
  if (!found) return undefined;
  const event = await eventRecord(env, ref);
  const trail = new Trail(
    new Map([...found.earlierSteps, ...found.steps].map((step) => [step.number, step])),
    () => event,
  );

  let length = 0;
  const shown = found.steps.flatMap((step) => {
    if (length > PAGE_LENGTH) return [];
    const { input, output } = dataOf(step, trail);
    length += stringifyValue([input, output]).length;
    return { step, input: withEveryDigit(input), output: withEveryDigit(output) };
  });
  const names = await namesInReach(shown.flatMap(({ step }) => step.target?.webhookId ?? []));
  const viewStep = async ({ step, input, output }: (typeof shown)[number]): Promise<StepView> => {
    const { record: _record, result: _result, ...own } = step;
    const target = await viewTarget(env, step, (id) => names.has(id));
    // A step knows a webhook of another workspace only by its id.
    const id = step.target?.webhookId ?? '';
    if (step.type === 'link' || step.type === 'tool') own.name = own.name.replace(id, () => names.get(id) ?? id);
    // A tool's answer is the result or the error of another run, which the reader may have no access to.
    const data = { input, output: step.type === 'tool' && !names.has(id) ? null : output };
    return { ...own, parent: step.parent || null, startedAt: isoTime(step.startedAt), ...data, target };
  };
  const steps = await pMap(shown, viewStep, { concurrency: runnerLimits.connections });
  const more = found.more || steps.length < found.steps.length;
  const params = withEveryDigit(parseJson(found.params ?? '{}')) as Run['params'];
  const flow = found.view.flow && maskFlow(found.view.flow);
  const logs = found.view.logs.map(({ summary: _summary, ...entry }) => entry);
  return { ...found.view, flow, logs, params, steps, moreStepsAfter: more ? (steps.at(-1)?.number ?? null) : null };
}
