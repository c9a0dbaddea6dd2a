import type { Shape } from '../api/destination.ts';
import { formats } from '../formats/index.ts';
import type { LedgerSettings } from '../ledger-settings.ts';
import { parseJson } from '../payloads/value.ts';
import { landingFor, render } from '../templates/index.ts';
import type { Scope } from '../templates/scope.ts';

/** The body that a destination's transform and format make of an event. Nothing means the event's own bytes. */
export function reshape(
  { format, transform, transformContentType, message }: Shape,
  scope: Scope,
  { workspace, origin }: LedgerSettings,
): { text: string; contentType: string } | undefined {
  const output = transform === null ? undefined : render(transform, scope, landingFor(transformContentType));
  const chosen = formats[format];
  if (!chosen.render) return output === undefined ? undefined : { text: output, contentType: transformContentType };
  const eventUrl = scope.meta.eventId && `${origin}/events/${scope.meta.eventId}`;
  const transformed = output === undefined ? undefined : parseJson(output);
  return { text: chosen.render({ scope, message, workspace, eventUrl, transformed }), contentType: 'application/json' };
}
