// Who may listen, and to what. Every read passes here, so a listener that loses its access gets nothing more.
import { base64 } from '@scure/base';
import { grants } from '../../core/api/scopes.ts';
import { Refusal } from '../../core/errors.ts';
import { hmac, sha256Hex } from '../../core/secrets/crypto.ts';
import { bearerOf } from '../auth/api-keys.ts';
import type { PrincipalContext } from '../auth/context.ts';
import { requireScope } from '../auth/principal.ts';

/** Never a cookie, so no page can open a socket in a signed-in person's name. */
function keyOf({ request }: PrincipalContext): string {
  const key = bearerOf(request.headers.get('authorization'));
  if (!key) throw new Refusal('forbidden', 'Listening needs an API key.');
  return key;
}

/** It follows from the key, so it is stored nowhere and is the same on every run and for every webhook. */
export const listenerSecret = async (context: PrincipalContext) =>
  `whsec_${base64.encode(await hmac('SHA-256', keyOf(context), 'postern listener secret'))}`;

export const listenerTag = (context: PrincipalContext, listenerId: string) =>
  sha256Hex(`${listenerId} ${keyOf(context)}`);

/**
 * A production handler would accept a request that carries a fresh signature of its provider. So that is only for
 * those who could get one anyway, by adding a destination and replaying an event to it.
 */
export const maySignAsProvider = ({ principal: { scopes } }: PrincipalContext) =>
  grants(scopes, 'webhooks:write') && grants(scopes, 'events:write');

/** What a filter and a transform do gives away what they say. */
export function requireRightToImitate({ principal }: PrincipalContext, destinationId: string | undefined) {
  if (destinationId !== undefined) requireScope(principal, 'webhooks:read');
}
