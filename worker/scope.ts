import { isoTime } from '../core/api/common.ts';
import type { Bytes } from '../core/bytes.ts';
import type { LedgerSettings } from '../core/ledger-settings.ts';
import { Payload } from '../core/payloads/payload.ts';
import type { Scope } from '../core/templates/scope.ts';
import type { StoredEvent } from '../durable-objects/protocol.ts';
import { BodyMissing, withBytes } from './bodies.ts';
import type { Env } from './env.ts';

type Described = Omit<StoredEvent, 'id' | 'body' | 'verified' | 'hops'> & { id: string | null };

export function scopeOf(settings: LedgerSettings, event: Described, bytes: Bytes): Scope {
  const { headers, query, type, severity, category, source } = event;
  const meta = {
    eventId: event.id,
    webhookId: settings.webhookId,
    webhookName: settings.webhook.name,
    workspaceId: settings.workspace.id,
    receivedAt: isoTime(event.receivedAt),
    type,
    severity,
    category,
    source,
    test: source === 'test',
  };
  return { payload: new Payload(bytes, headers), headers, query, meta };
}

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
