export const scopeDescriptions = {
  'ingress:write': 'Post to webhooks that require an API key. Nothing else.',
  'webhooks:read': 'Read webhooks and destinations.',
  'webhooks:write': 'Create, change and delete webhooks and destinations; release kept calls; erase events.',
  'events:read': 'Read events, calls, deliveries and their bodies.',
  'events:write': 'Replay, redeliver, cancel and test; post to webhooks that require an API key.',
  'metrics:read': 'Read counts, latency and Prometheus metrics.',
  'secrets:read': 'List named signing secrets, without their values.',
  'secrets:write': 'Create, change and delete named signing secrets.',
  'keys:read': 'List API keys.',
  'keys:write': 'Create API keys no stronger than itself, and revoke such keys.',
  'workspaces:read': 'Read workspaces, with their retention and alert settings.',
  'workspaces:write': 'Create, change and delete workspaces.',
} as const;

export type AccessScope = keyof typeof scopeDescriptions;
export const accessScopes = Object.keys(scopeDescriptions) as [AccessScope, ...AccessScope[]];

/** Writing never implies reading, since a sender's key may hold `events:write`. */
export const grants = (held: readonly AccessScope[], needed: AccessScope) =>
  held.includes(needed) || (needed === 'ingress:write' && held.includes('events:write'));
