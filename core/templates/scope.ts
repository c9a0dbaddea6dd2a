import type { HeaderMap } from '../call.ts';
import type { Payload } from '../payloads/payload.ts';

export const severities = ['info', 'warning', 'critical'] as const;
export type Severity = (typeof severities)[number];

/** What Postern knows about an event. A sender cannot write to it. */
export type Meta = {
  /** Null while a call is being routed, before it is stored. */
  eventId: string | null;
  webhookId: string;
  webhookName: string;
  workspaceId: string;
  /** ISO 8601 in UTC. */
  receivedAt: string;
  type: string | null;
  severity: Severity;
  category: string | null;
  source: string;
  test: boolean;
};

/** Everything that a template, a filter or a format can read. */
export interface Scope {
  payload: Payload;
  headers: HeaderMap;
  /** The query string, without its "?". */
  query: string;
  meta: Meta;
}
