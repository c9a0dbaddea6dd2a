// Listeners' sockets. They hibernate: all that is known of one is attached to it, and the runtime answers its pings.
import { listenLimits } from '../../core/limits.ts';
import { socketWords } from '../../core/socket-words.ts';
import { SECOND_MS } from '../../core/units.ts';
import type { Database } from '../tables/database.ts';
import { eventAfter, type NextEvent } from '../tables/listen-cursor.ts';

export interface Listener {
  /** The listener's id together with its owner's, so that nobody can take another's place. */
  tag: string;
  id: string;
  name: string;
  /** The hash of its API key, by which the Worker checks its access again. */
  owner: string;
  forwardUrl: string;
  destinationId: string | null;
  heartbeatSeconds: number;
}

interface Attachment extends Listener {
  connectedAt: number;
  /** Only a read, which is authorized each time, sets it. So a socket alone learns nothing. */
  waiting: boolean;
}

export const LISTENER_PARAMETER = 'listener';

const MISSED_HEARTBEATS = 3;
const GRACE_MS = 10 * SECOND_MS;
const NORMAL_CLOSURE = 1000;

const attachmentOf = (socket: WebSocket) => socket.deserializeAttachment() as Attachment;

export class ListenerSockets {
  constructor(private readonly ctx: DurableObjectState) {}

  #open(tag?: string) {
    return this.ctx.getWebSockets(tag).filter((socket) => socket.readyState === WebSocket.OPEN);
  }

  /** Answers 429 when the webhook has all the listeners that it may. */
  accept(request: Request, now: number): Response {
    const listener = JSON.parse(new URL(request.url).searchParams.get(LISTENER_PARAMETER) ?? '') as Listener;
    this.dismiss(listener.tag);
    if (this.present(now).length >= listenLimits.listenersPerWebhook) return new Response(null, { status: 429 });

    const { 0: client, 1: server } = new WebSocketPair();
    this.ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair(socketWords.ping, socketWords.pong));
    this.ctx.acceptWebSocket(server, [listener.tag]);
    server.serializeAttachment({ ...listener, connectedAt: now, waiting: false } satisfies Attachment);
    return new Response(null, { status: 101, webSocket: client });
  }

  /** Those whose heartbeat has stopped are dismissed on the way, which needs no timer. */
  present(now: number) {
    return this.#open().flatMap((socket) => {
      const listener = attachmentOf(socket);
      const pingedAt = this.ctx.getWebSocketAutoResponseTimestamp(socket)?.getTime() ?? 0;
      const lastSeenAt = Math.max(listener.connectedAt, pingedAt);
      const patienceMs = MISSED_HEARTBEATS * listener.heartbeatSeconds * SECOND_MS + GRACE_MS;
      if (now - lastSeenAt <= patienceMs) return { ...listener, lastSeenAt };
      socket.close(NORMAL_CLOSURE);
      return [];
    });
  }

  /** Without a tag, everyone. */
  dismiss(tag?: string) {
    for (const socket of this.#open(tag)) socket.close(NORMAL_CLOSURE);
  }

  /** Finding nothing and starting to wait are one step, so no event can slip between them. */
  read(db: Database, tag: string, cursor: number): NextEvent {
    const next = eventAfter(db, cursor);
    if (next.event) return next;
    for (const socket of this.#open(tag)) socket.serializeAttachment({ ...attachmentOf(socket), waiting: true });
    return next;
  }

  /** Never throws: the event is stored, and its sender must hear so. */
  announce() {
    for (const socket of this.#open()) {
      try {
        const listener = attachmentOf(socket);
        if (!listener.waiting) continue;
        socket.send(socketWords.news);
        socket.serializeAttachment({ ...listener, waiting: false });
      } catch (error) {
        console.warn('A listener could not be told of an event.', error);
      }
    }
  }
}
