import { toBytes } from '../../../core/bytes.ts';
import { renderFields } from '../../../core/flows/fields.ts';
import type { FlowNode } from '../../../core/flows/flow.ts';
import { keysIn } from '../../../core/flows/keys.ts';
import type { HttpSettings } from '../../../core/flows/nodes/http.ts';
import type { Outcome } from '../../../core/flows/outcome.ts';
import type { HeaderMap } from '../../../core/ingress/call.ts';
import { nodeLimits, runLimits } from '../../../core/limits.ts';
import { Payload } from '../../../core/payloads/payload.ts';
import { isObject, stringifyValue, type Value } from '../../../core/payloads/value.ts';
import { maskEchoes, maskHeaders } from '../../../core/secrets/masking.ts';
import { shorten } from '../../../core/templates/errors.ts';
import { landingFor, render, TemplateError } from '../../../core/templates/index.ts';
import { readRecord } from '../../../core/templates/record.ts';
import type { Scope } from '../../../core/templates/scope.ts';
import { KiB } from '../../../core/units.ts';
import { sendAuthorized } from '../../outbound/authorized.ts';
import { type Answer, deadlineIn, isSuccess } from '../../outbound/client.ts';
import { credentialNamed, type EffectContext, failureOf, maskInData, naming, secretsIn, Unworkable } from './effect.ts';

/** More is read than is kept, so that a secret which straddles the cut is still recognised. */
const READ_BYTES = nodeLimits.httpReplyBytes + 16 * KiB;

/** A list repeats its name, and what nests goes as JSON. */
function asForm(value: Value): string {
  if (!isObject(value)) throw new TemplateError('only an object can go as a form');
  const text = (item: Value) => (typeof item === 'string' ? item : item === null ? '' : stringifyValue(item));
  const pairs = Object.entries(value).flatMap(([name, member]) => [member].flat().map((item) => [name, text(item)]));
  return new URLSearchParams(pairs).toString();
}

function bodyOf({ method, send, fields, template, contentType }: HttpSettings, scope: Scope): string | undefined {
  if (method === 'GET' || send === 'nothing') return undefined;
  const landing = landingFor(contentType);
  if (send === 'template') return render(template!, scope, landing);
  const encode = landing === 'form' ? asForm : stringifyValue;
  if (send === 'fields') return encode(renderFields(fields, scope));
  const record = readRecord(scope);
  if (!record.ok) throw new TemplateError(record.reason);
  return encode(record.value);
}

function urlOf(settings: HttpSettings, scope: Scope): URL {
  const url = new URL(naming('url', () => render(settings.url, scope, 'url')));
  if (settings.method === 'GET' && settings.send === 'fields') {
    const query = naming('fields', () => asForm(renderFields(settings.fields, scope)));
    url.search = url.search ? `${url.search}&${query}` : query;
  }
  return url;
}

/** The node's own path and query follow those of its credential. */
function joined(secretUrl: string, { pathname, search }: URL): URL {
  const url = new URL(secretUrl);
  if (pathname !== '/') url.pathname = url.pathname.replace(/\/$/, '') + pathname;
  url.search = [url.search.slice(1), search.slice(1)].filter(Boolean).join('&');
  return url;
}

function headersOf({ id, settings }: FlowNode<'http'>, context: EffectContext): HeaderMap {
  const { scope, eventId } = context;
  const own = Object.entries(settings.headers).map(([name, source]) => [
    name.toLowerCase(),
    naming(`headers.${name}`, () => render(source, scope, 'header')),
  ]);
  return {
    'idempotency-key': context.idempotencyKey,
    ...Object.fromEntries(own),
    'postern-event-id': eventId,
    'postern-record-id': naming('recordId', () => render(settings.recordId, scope, 'header')) || eventId,
    'postern-run-id': context.runId,
    'postern-node-id': id,
    'postern-attempt': String(context.attempt),
    'postern-hops': String(context.hops),
    ...(scope.meta.test && { 'postern-test': 'true' }),
  };
}

async function credentialFor(url: URL, name: string | null, context: EffectContext) {
  if (name === null) return { auth: null, secretUrl: null, secretHeaders: {} as HeaderMap };
  const { origin, auth, headers, secretUrl } = await credentialNamed(context, name, 'http');
  if (origin !== url.origin) throw new Unworkable(`The credential "${name}" is for ${origin}, not for ${url.origin}`);
  const lowered = Object.entries(headers).map(([header, value]) => [header.toLowerCase(), value]);
  return { auth, secretUrl, secretHeaders: Object.fromEntries(lowered) as HeaderMap };
}

function replyOf(answer: Answer, mask: (text: string) => string) {
  const shown = [...(answer.headers ?? [])].map(([name, value]) => [name, mask(value)]);
  const headers = maskHeaders(Object.fromEntries(shown), {});
  const reply = { status: answer.statusCode, headers };
  const text = mask(answer.text ?? '');
  if (toBytes(answer.text ?? '').length > nodeLimits.httpReplyBytes) {
    const warning = `The reply is over ${nodeLimits.httpReplyBytes / KiB} KiB, so only its start is kept, as text`;
    return { result: { ...reply, body: shorten(text, runLimits.cutReplyChars) }, warnings: [warning] };
  }
  // The text is decoded already, whatever charset the reply names.
  const parsed = new Payload(toBytes(text), { 'content-type': headers['content-type']?.split(';')[0] ?? '' }).parse();
  return { result: { ...reply, body: parsed.ok ? parsed.value : text } };
}

export async function http(node: FlowNode<'http'>, context: EffectContext): Promise<Outcome> {
  const { settings } = node;
  const deadline = deadlineIn(settings.timeoutSeconds);
  const url = urlOf(settings, context.scope);
  const body = naming(settings.send, () => bodyOf(settings, context.scope));
  const { auth, secretUrl, secretHeaders } = await credentialFor(url, settings.credential, context);
  const headers = {
    ...(body !== undefined && { 'content-type': settings.contentType }),
    ...headersOf(node, context),
    ...secretHeaders,
  };

  const { href } = secretUrl ? joined(secretUrl, url) : url;
  const request = { method: settings.method, url: href, headers, body };
  const sent = await sendAuthorized(context.env, auth, async () => request, deadline, READ_BYTES);
  const { answer } = sent;
  const inHeaders = Object.values(secretHeaders).flatMap((value) => [value, value.replace(/^\w+ +/, '')]);
  const inNode = keysIn(settings).flatMap(({ forms }) => forms);
  const secrets = [...sent.secrets, ...inHeaders, ...(secretUrl ? secretsIn(secretUrl) : []), ...inNode];
  if (isSuccess(answer)) return { kind: 'next', ...replyOf(answer, (text) => maskInData(text, secrets)) };
  const reply = answer.statusCode === null ? undefined : replyOf(answer, (text) => maskEchoes(text, secrets));
  return failureOf(answer, secrets, reply?.result);
}
