import { scopeOf } from '../../core/events/events.ts';
import type { LedgerSettings } from '../../core/ledger-settings.ts';
import type { Scope } from '../../core/templates/scope.ts';
import type { StoredEvent } from '../../durable-objects/protocol.ts';
import type { Env } from '../env.ts';
import { BodyMissing, withBytes } from './bodies.ts';

/** Lends out what templates and filters can read of a stored event. Keep none of it beyond `use`. */
export async function withScope<T>(
  env: Env,
  settings: LedgerSettings,
  event: StoredEvent,
  use: (scope: Scope) => Promise<T> | T,
): Promise<T> {
  if (!event.body) throw new BodyMissing();
  return withBytes(env, settings.ledger, event.body, (bytes) => use(scopeOf(settings, event, bytes)));
}
