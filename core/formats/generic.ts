import { base64 } from '@scure/base';
import { type ValueObject, stringifyValue } from '../payloads/value.ts';
import type { Format, FormatInput } from './format.ts';

/** Raised only when a field goes or changes its meaning. */
const VERSION = 1;

function contents({ scope: { payload }, transformed }: FormatInput): ValueObject {
  if (transformed !== undefined) return { payloadKind: 'transformed', payloadError: null, payload: transformed };
  const parsed = payload.parse();
  if (parsed.ok) return { payloadKind: parsed.kind, payloadError: null, payload: parsed.value };
  const text = payload.text();
  return {
    payloadKind: text === undefined ? 'base64' : 'text',
    payloadError: parsed.reason,
    payload: text ?? base64.encode(payload.bytes),
  };
}

export const generic: Format = {
  title: 'Generic envelope',
  chat: false,
  permanentStatuses: [],
  render(input) {
    const { meta, headers } = input.scope;
    return stringifyValue({
      version: VERSION,
      workspace: { id: input.workspace.id, name: input.workspace.name },
      category: meta.category,
      stream: { id: meta.webhookId, name: meta.webhookName },
      report: {
        id: meta.eventId,
        type: meta.type,
        severity: meta.severity,
        source: meta.source,
        test: meta.test,
        receivedAt: meta.receivedAt,
        url: input.eventUrl,
        contentType: headers['content-type'] ?? null,
        contentEncoding: headers['content-encoding'] ?? null,
        ...contents(input),
      },
    });
  },
};
