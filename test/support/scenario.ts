// The steps that most tests are made of.
import { sign } from '@octokit/webhooks-methods';
import type { Postern } from './postern.ts';
import { startReceiver } from './receiver.ts';
import { until } from './until.ts';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** For tests of something other than outages. */
export const NO_OUTAGE_HANDLING = { circuit: { enabled: false }, recovery: { enabled: false } };

/** Posts to a webhook's URL. An object is sent as JSON. */
export async function send(url: string, body: unknown = { hello: 'world' }, headers = {}, method = 'POST') {
  const raw = typeof body === 'string' || body instanceof Uint8Array;
  const response = await fetch(url, {
    method,
    headers: { ...(!raw && body !== null && { 'content-type': 'application/json' }), ...headers },
    body: raw || body === null ? body : JSON.stringify(body),
  });
  const text = await response.text();
  const json = text && response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : undefined;
  return { status: response.status, headers: response.headers, text, body: json, eventId: json?.eventId };
}

export const githubHeaders = async (secret: string, body: string, delivery: string = crypto.randomUUID()) => ({
  'content-type': 'application/json',
  'x-github-event': 'push',
  'x-github-delivery': delivery,
  'x-hub-signature-256': await sign(secret, body),
});

/** Moves the clock, and waits for all that this sets off. */
export async function pass(postern: Postern, ms: number, stepMs = ms) {
  await postern.idle();
  for (let passed = 0; passed < ms; passed += stepMs) {
    await postern.advance(stepMs);
    await postern.idle();
  }
}

/** A webhook with one destination, and the receiver behind that. */
export async function relay(
  postern: Postern,
  { answer = 200, webhook = {}, destination = {} }: Record<string, unknown> = {},
) {
  const receiver = await startReceiver(answer);
  const created = await postern.post('/webhooks', {
    name: 'orders',
    ...webhook,
    destinations: [{ url: receiver.url, ...destination }],
  });
  const [target] = created.destinations;
  const event = (id: string) => postern.get(`/events/${id}`);
  return {
    receiver,
    webhook: created,
    destination: target,
    send: (body?: unknown, headers = {}) => send(created.url, body, headers),
    /** Sends, and waits until nothing more is due. */
    deliver: async (body?: unknown, headers = {}) => {
      const { eventId, text } = await send(created.url, body, headers);
      if (!eventId) throw new Error(`Not accepted: ${text}`);
      await postern.idle();
      return event(eventId);
    },
    event,
    delivery: async (eventId: string) => (await event(eventId)).deliveries[0],
    /** Waits on the real clock. */
    outcome: (id: string) => until(async () => (await event(id)).status !== 'pending' && event(id)),
    state: () => postern.get(`/destinations/${target.id}`),
    change: (patch: object) => postern.patch(`/destinations/${target.id}`, patch),
    calls: async (query = '') => (await postern.get(`/webhooks/${created.id}/calls?${query}`)).data,
    events: async (query = '') => (await postern.get(`/events?webhookId=${created.id}&${query}`)).data,
  };
}

export const times = <T>(count: number, make: (index: number) => Promise<T>) =>
  Promise.all(Array.from({ length: count }, (_, index) => make(index)));

export async function download(postern: Postern, path: string) {
  const response = await fetch(`${postern.url}/api/v1${path}`, {
    headers: { authorization: `Bearer ${postern.adminKey}` },
  });
  return { status: response.status, headers: response.headers, bytes: Buffer.from(await response.arrayBuffer()) };
}
