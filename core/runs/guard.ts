// What crosses from one webhook to another, and what keeps that from going round for ever.
import type { Source } from '../api/event.ts';
import type { Caller } from '../events/events.ts';
import { type Preset, presets } from '../limits.ts';
import { isObject, stringifyValue, type Value } from '../payloads/value.ts';

/** `stack` ends with the caller. */
export function reasonToCut(stack: readonly string[], targetId: string, preset: Preset): string | undefined {
  if (stack.includes(targetId)) return `it is already on the call stack (${[...stack, targetId].join(' → ')})`;
  const { depth } = presets[preset];
  return stack.length > depth ? `the ${preset} preset allows a depth of ${depth}` : undefined;
}

/** Only an object has room for `_meta`. The target reads the same from its ledger, whatever the payload is. */
export function withMeta(payload: Value, source: Source, caller: Caller): string {
  const meta = { source, callerType: caller.type, callerId: caller.id, correlationId: caller.correlationId };
  return stringifyValue(isObject(payload) ? { ...payload, _meta: meta } : payload);
}
