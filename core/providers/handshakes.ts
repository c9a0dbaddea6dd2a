import type { Call } from '../ingress/call.ts';
import { jsonReply } from '../ingress/replies.ts';
import { providerLimits } from '../limits.ts';
import type { Payload } from '../payloads/payload.ts';
import type { Handshake, ReceivedCall } from './provider.ts';

/** Handshakes that any webhook answers, whatever its provider. Only a GET can be one, so no event is ever swallowed. */
export function generalHandshake(call: Call): Handshake | undefined {
  const verification = call.headers['x-okta-verification-challenge'];
  return call.method === 'GET' && verification ? { reply: jsonReply(200, { verification }) } : undefined;
}

/** The payload of a POST that is small enough to be a handshake. */
export const handshakePayload = (call: ReceivedCall): Payload | undefined =>
  call.method === 'POST' && call.body.length <= providerLimits.handshakeBodyBytes ? call.payload : undefined;
