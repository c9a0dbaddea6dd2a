// One connection to Postern: the socket, its heartbeat, and the requests made beside it. They all end together.
import { once } from 'node:events';
import type { Agent, IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { socketWords } from '../../core/socket-words.ts';
import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import { ApiError, type Client, type Query } from '../client.ts';
import { exchange, newAgent } from '../http.ts';

// The bundler would hoist a static import of a package, and every command would wait for it.
const { WebSocket } = await import('ws');

const SHORTEST_HANDSHAKE_MS = 10 * SECOND_MS;

async function refusalIn(response: IncomingMessage): Promise<Error> {
  const status = response.statusCode ?? 0;
  const body = (await json(response).catch(() => null)) as { error?: ApiError['detail'] } | null;
  return body?.error?.message ? new ApiError(status, body.error) : new Error(`the server answered ${status}`);
}

export class Tunnel {
  readonly #ended = new AbortController();
  readonly #agent: Agent;
  readonly #changes = new EventTarget();
  #hasNews = false;

  constructor(private readonly client: Client) {
    this.#agent = newAgent(new URL(client.url));
    this.#onEnd(() => this.#agent.destroy());
  }

  /** Whatever waits on the tunnel fails with the first reason given. */
  end(reason?: unknown) {
    this.#ended.abort(reason);
  }

  #onEnd(cleanUp: () => void) {
    this.#ended.signal.addEventListener('abort', cleanUp);
  }

  async #untilEnded<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const { signal } = this.#ended;
    signal.throwIfAborted();
    try {
      return await work(signal);
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    }
  }

  /** A failure of `work` ends the tunnel. */
  every(ms: number, work: () => Promise<unknown> | void) {
    const timer = setInterval(() => void work()?.catch((error: unknown) => this.end(error)), ms);
    this.#onEnd(() => clearInterval(timer));
  }

  async open(path: string, query: Query, heartbeatMs: number) {
    const handshakeTimeout = Math.max(heartbeatMs, SHORTEST_HANDSHAKE_MS);
    // After its close frame, workerd keeps the connection for as long as the ledger stays awake.
    const options = { headers: this.client.headers, handshakeTimeout, closeTimeout: 1 };
    const socket = new WebSocket(this.client.urlOf(path, query), options);
    let answered = true;
    this.#onEnd(() => socket.terminate());
    socket.on('unexpected-response', (_, response) => void refusalIn(response).then((error) => this.end(error)));
    socket.on('error', (error) => this.end(error));
    socket.on('close', () => this.end(new Error('Postern closed it')));
    socket.on('message', (data: Buffer) => {
      answered = true;
      if (data.toString() !== socketWords.news) return;
      this.#hasNews = true;
      this.#changes.dispatchEvent(new Event(socketWords.news));
    });
    await this.#untilEnded((signal) => once(socket, 'open', { signal }));

    this.every(heartbeatMs, () => {
      if (!answered) return this.end(new Error('the heartbeat got no answer'));
      answered = false;
      socket.send(socketWords.ping);
    });
  }

  /** News may overtake the reply that says to wait for it, and is then already here. */
  async news() {
    if (!this.#hasNews) await this.#untilEnded((signal) => once(this.#changes, socketWords.news, { signal }));
    this.#hasNews = false;
  }

  /** The bytes of a successful reply. */
  call(method: string, path: string, { query, body }: { query?: Query; body?: object }): Promise<Buffer> {
    const headers = { ...this.client.headers, ...(body && { 'content-type': 'application/json' }) };
    return this.#untilEnded(async (signal) => {
      const options = { method, headers, signal, agent: this.#agent, timeout: MINUTE_MS };
      const response = await exchange(this.client.urlOf(path, query), options, body && JSON.stringify(body));
      if ((response.statusCode ?? 0) >= 300) throw await refusalIn(response);
      return Buffer.concat(await response.toArray());
    });
  }
}
