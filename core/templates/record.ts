import { messageOf } from '../errors.ts';
import { isObject, type Value } from '../payloads/value.ts';
import { TemplateError } from './errors.ts';
import type { Scope } from './scope.ts';

/** Only an event from another webhook has a `_meta` of Postern's own. An outside sender's is plain data. */
export function eventPayload({ payload, meta }: Scope): Value {
  const parsed = payload.parse();
  if (!parsed.ok) throw new TemplateError(parsed.reason);
  if (!meta.callerType || !isObject(parsed.value)) return parsed.value;
  const { _meta, ...rest } = parsed.value;
  return rest;
}

/** What `payload` means: in a flow the record that comes into the node, and elsewhere the event's. */
export const recordOf = (scope: Scope): Value => (scope.flow ? scope.flow.record() : eventPayload(scope));

export function readRecord(scope: Scope): { ok: true; value: Value } | { ok: false; reason: string } {
  try {
    return { ok: true, value: recordOf(scope) };
  } catch (error) {
    return { ok: false, reason: messageOf(error) };
  }
}
