import { z } from 'zod';
import { isoTime, pageOf, pageQuery } from '../../../core/api/common.ts';
import { numberCursor } from '../../../core/api/cursor.ts';
import {
  listenerReplySchema,
  listenerSchema,
  listenNextSchema,
  listenSocketQuery,
  listenStartedSchema,
  listenStartSchema,
  listenTermsQuery,
  listenTermsSchema,
  newListenerReplySchema,
} from '../../../core/api/listen.ts';
import { toBytes } from '../../../core/bytes.ts';
import { notFound, Refusal } from '../../../core/errors.ts';
import { newId, parseLedgerId, stampAt } from '../../../core/ids.ts';
import { listenLimits } from '../../../core/limits.ts';
import { providerNamed } from '../../../core/providers/index.ts';
import { maskEchoes } from '../../../core/secrets/masking.ts';
import { type Listener, LISTENER_PARAMETER } from '../../../durable-objects/listen/sockets.ts';
import { askLedger } from '../../ledgers.ts';
import { listenerSecret, listenerTag, maySignAsProvider, requireRightToImitate } from '../../listen/access.ts';
import { framed } from '../../listen/framing.ts';
import { listenersOf } from '../../listen/presence.ts';
import { readingOf } from '../../listen/reading.ts';
import { currentSettings, settingsFor } from '../../settings/cache.ts';
import { DOWNLOAD_TYPE } from '../download.ts';
import { findDestination, findInLedger, findWebhook, present } from '../find.ts';
import { type Asking, operation } from '../operation.ts';

/** Others get to see it, and a query may hold a token. */
function withoutQuery(forwardUrl: string) {
  const { origin, pathname } = new URL(forwardUrl);
  return origin + pathname;
}

async function findListened(asking: Asking, destinationId: string | undefined) {
  requireRightToImitate(asking, destinationId);
  const found = await findWebhook(asking, asking.id);
  if (destinationId !== undefined && (await findDestination(asking, destinationId)).webhook.id !== asking.id) {
    throw notFound('destination');
  }
  return found;
}

function cursorBefore(since: string | number, ledger: string) {
  if (typeof since === 'number') return Math.max(0, stampAt(since) - 1);
  const ref = parseLedgerId('evt', since);
  if (ref?.ledger !== ledger) throw notFound('event in this webhook');
  return Math.max(0, ref.seq - 1);
}

const start = operation({
  route: 'POST /webhooks/{id}/listen',
  summary: 'Start listening',
  description: 'Gives an id and a first cursor. The listener keeps both; nothing is stored.',
  scope: 'events:read',
  body: listenStartSchema,
  response: listenStartedSchema,
  async handle(asking) {
    const { env, body, now } = asking;
    const { ledger } = (await findWebhook(asking, asking.id)).webhook;
    const latest = present(await askLedger(env, ledger, (stub) => stub.latestCursor()), 'webhook');
    // A `since` from a clock that runs ahead must not hide the events to come.
    const cursor = body.since === undefined ? latest : Math.min(latest, cursorBefore(body.since, ledger));
    return { listenerId: newId('lsn', now), cursor };
  },
});

const terms = operation({
  route: 'GET /webhooks/{id}/listen',
  summary: 'Check that this key may listen, and how its requests are signed',
  scope: 'events:read',
  query: listenTermsQuery,
  response: listenTermsSchema,
  async handle(asking) {
    const { verification } = (await findListened(asking, asking.query.destinationId)).webhook.settings;
    const provider = verification && providerNamed(verification.provider);
    return {
      secret: await listenerSecret(asking),
      provider: provider?.signAfresh ? provider.name : null,
      signsAsProvider: maySignAsProvider(asking),
    };
  },
});

const socket = operation({
  route: 'GET /webhooks/{id}/listen/socket',
  summary: "Open a listener's WebSocket",
  description: 'Send `ping` every `heartbeatSeconds` to get `pong`. `news` comes once after a read that said to wait.',
  scope: 'events:read',
  query: listenSocketQuery,
  produces: 'text/plain',
  async handle(asking) {
    const { env, request, principal } = asking;
    const { listenerId, forwardUrl, destinationId, heartbeatSeconds } = asking.query;
    const found = await findListened(asking, destinationId);
    if (request.headers.get('upgrade')?.toLowerCase() !== 'websocket') {
      throw new Refusal('bad_request', 'This route needs a WebSocket. A proxy must pass on the Upgrade header.');
    }
    const listener: Listener = {
      name: principal.actor.name,
      owner: principal.credential.hash,
      tag: await listenerTag(asking, listenerId),
      id: listenerId,
      forwardUrl: withoutQuery(forwardUrl),
      destinationId: destinationId ?? null,
      heartbeatSeconds,
    };
    // Frees the places of those who have been cut off.
    await listenersOf(asking, found.webhook);
    const url = `https://ledger/?${new URLSearchParams({ [LISTENER_PARAMETER]: JSON.stringify(listener) }).toString()}`;
    const response = await askLedger(env, found.webhook.ledger, (stub) =>
      stub.fetch(new Request(url, { headers: { upgrade: 'websocket' } })),
    );
    if (response.webSocket) return response;
    if (response.status === 404) throw notFound('webhook');
    throw new Refusal('rate_limited', `A webhook can have ${listenLimits.listenersPerWebhook} listeners at a time.`);
  },
});

const next = operation({
  route: 'POST /webhooks/{id}/listen/next',
  summary: 'Read the event after a cursor, as a signed request',
  description:
    'One line of JSON with the next `cursor` and an `action`: `wait`, `skip`, or `forward` the bytes that follow.',
  scope: 'events:read',
  body: listenNextSchema,
  produces: DOWNLOAD_TYPE,
  async handle(asking) {
    const { env, body } = asking;
    const { listenerId, forwardUrl, destinationId } = body;
    requireRightToImitate(asking, destinationId);
    const { ledger } = (await findWebhook(asking, asking.id)).webhook;
    const tag = await listenerTag(asking, listenerId);
    const read = await askLedger(env, ledger, (stub) => stub.readAsListener(tag, body.cursor));
    const { cursor, event, settingsVersion } = present(read, 'webhook');
    if (!event) return framed({ action: 'wait', cursor });

    const settings = present(await settingsFor(env, ledger, settingsVersion), 'webhook');
    const like = settings.destinations.find(({ id }) => id === destinationId);
    if (destinationId !== undefined && !like) throw notFound('destination');
    const signing = { secret: await listenerSecret(asking), signsAsProvider: maySignAsProvider(asking) };
    return readingOf(env, { settings, listenerId, forwardUrl, like, ...signing }, cursor, event);
  },
});

/** These lists are short and read whole, so a cursor is a count. */
const shortListQuery = pageQuery.extend({ cursor: numberCursor });

function pageFrom<T>(all: T[], { cursor = 0, limit }: z.output<typeof shortListQuery>) {
  const end = cursor + limit;
  return { data: all.slice(cursor, end), nextCursor: end < all.length ? String(end) : null };
}

const listListeners = operation({
  route: 'GET /webhooks/{id}/listeners',
  summary: 'List who is listening',
  scope: 'events:read',
  query: shortListQuery,
  response: pageOf(listenerSchema),
  async handle(asking) {
    const found = await findWebhook(asking, asking.id);
    return pageFrom(await listenersOf(asking, found.webhook), asking.query);
  },
});

async function keptOfReply(asking: Asking, ledger: string, text: string) {
  // No other listener was sent a provider's secret, and masking it for one would confirm a guess.
  const verifier = maySignAsProvider(asking) ? (await currentSettings(asking.env, ledger))?.verifier : undefined;
  const inBody = verifier?.provider.secretInBody ? verifier.secrets : [];
  const masked = toBytes(maskEchoes(text, [await listenerSecret(asking), ...inBody]));
  // Streaming leaves out a character that the cut would split.
  return new TextDecoder().decode(masked.subarray(0, listenLimits.replyBytes), { stream: true });
}

const recordReply = operation({
  route: 'POST /events/{id}/listener-replies',
  summary: "Record what a listener's handler answered",
  description: "It is only shown. The event's status stays as it is.",
  scope: 'events:read',
  body: newListenerReplySchema,
  async handle(asking) {
    const { env, body, now } = asking;
    const { ledger, seq } = await findInLedger(asking, 'evt');
    const reply = {
      ...body,
      name: asking.principal.actor.name,
      forwardUrl: withoutQuery(body.forwardUrl),
      responseBody: body.responseBody && (await keptOfReply(asking, ledger, body.responseBody)),
      repliedAt: isoTime(now),
    };
    const tag = await listenerTag(asking, body.listenerId);
    if (!(await askLedger(env, ledger, (stub) => stub.recordListenerReply(seq, tag, reply)))) throw notFound('event');
  },
});

const listReplies = operation({
  route: 'GET /events/{id}/listener-replies',
  summary: "List what listeners' handlers answered",
  scope: 'events:read',
  query: shortListQuery,
  response: pageOf(listenerReplySchema),
  async handle(asking) {
    const { ledger, seq } = await findInLedger(asking, 'evt');
    const data = await askLedger(asking.env, ledger, (stub) => stub.listenerReplies(seq));
    return pageFrom(present(data, 'event'), asking.query);
  },
});

export const listenOperations = [start, terms, socket, next, listListeners, recordReply, listReplies];
