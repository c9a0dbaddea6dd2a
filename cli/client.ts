import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from '../core/api/common.ts';
import { IDEMPOTENCY_HEADER, IN_PROGRESS_DELAY_SECONDS, LOST_REPLY_DELAYS_MS } from '../core/api/idempotency.ts';
import type { Incomplete } from '../core/api/log-gaps.ts';
import type { FieldProblem } from '../core/errors.ts';
import { settingsLimits } from '../core/limits.ts';
import { SECOND_MS } from '../core/units.ts';
import { CliError, type Failure, messageOf } from './errors.ts';
import { LostReply, reach, USER_AGENT } from './http.ts';
import { warn } from './output.ts';

export type Query = Record<string, string | number | boolean | undefined>;

interface Sending {
  query?: Query;
  /** Text is taken to be JSON already, and keeps its digits. */
  body?: object | string;
  headers?: Record<string, string>;
  /** By default a new one. */
  idempotencyKey?: string;
}

const FAILURES: Record<number, Failure> = {
  400: 'invalid',
  401: 'notAllowed',
  403: 'notAllowed',
  404: 'notFound',
  409: 'conflict',
  412: 'conflict',
  413: 'invalid',
  422: 'invalid',
  429: 'unavailable',
};

export const failureOf = (status: number) => FAILURES[status] ?? (status >= 500 ? 'unavailable' : 'failed');

/** The API refused. */
export class ApiError extends CliError {
  constructor(
    readonly status: number,
    readonly detail: { code: string; message: string; requestId?: string; fields?: FieldProblem[] },
  ) {
    const reference = status >= 500 && detail.requestId ? ` (request ${detail.requestId})` : '';
    super(detail.message + reference, failureOf(status));
  }
}

const notPostern = (origin: string, response: Response) =>
  new CliError(
    response.headers.has('location')
      ? `${origin} redirects to ${response.headers.get('location')}. Log in at the final address.`
      : `${origin} answered ${response.status}, but not as Postern's API does.`,
    'unavailable',
  );

export async function refusalOf(origin: string, response: Response): Promise<CliError> {
  const body = (await response.json().catch(() => null)) as { error?: ApiError['detail'] } | null;
  return body?.error?.message ? new ApiError(response.status, body.error) : notPostern(origin, response);
}

/** Paths are relative to /api/v1. The type of a reply is one of those in core/api. */
export class Client {
  /** Undefined means the default workspace. */
  workspaceId: string | undefined;
  readonly url: string;
  /** Say who is asking, on every request. */
  readonly headers: Record<string, string>;
  readonly #warnedOf = new Set<string>();

  constructor({ url, key }: { url: string; key: string }) {
    this.url = url;
    this.headers = { authorization: `Bearer ${key}`, 'user-agent': USER_AGENT };
  }

  urlOf(path: string, query: Query = {}) {
    const url = new URL(`/api/v1${path}`, this.url);
    for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, `${value}`);
    return url;
  }

  async #sendOnce(method: string, path: string, { query, body, headers }: Sending): Promise<Response> {
    const response = await reach('Postern', this.urlOf(path, query), {
      method,
      headers: { ...this.headers, ...(body && { 'content-type': 'application/json' }), ...headers },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
    });
    if (!response.ok) throw await refusalOf(this.url, response);
    return response;
  }

  /** The reply as it came, if it is a success. A write whose reply is lost is repeated under the same key. */
  async send(method: string, path: string, sending: Sending = {}): Promise<Response> {
    if (method === 'GET') return this.#sendOnce(method, path, sending);
    const headers = { ...sending.headers, [IDEMPOTENCY_HEADER]: sending.idempotencyKey ?? randomUUID() };
    for (let lost = 0; ;) {
      try {
        return await this.#sendOnce(method, path, { ...sending, headers });
      } catch (error) {
        if (error instanceof ApiError && error.detail.code === 'request_in_progress') {
          await sleep(IN_PROGRESS_DELAY_SECONDS * SECOND_MS);
          continue;
        }
        if (error instanceof ApiError || (lost === 0 && !(error instanceof LostReply))) throw error;
        const delay = LOST_REPLY_DELAYS_MS[lost++];
        if (delay === undefined) {
          throw new CliError(
            `${messageOf(error)}\nThe request may have arrived. Check before you repeat it.`,
            'unavailable',
          );
        }
        await sleep(delay);
      }
    }
  }

  async call<T>(method: string, path: string, sending?: Sending): Promise<T> {
    const response = await this.send(method, path, sending);
    if (response.status === 204) return undefined as T;
    const reply: unknown = await response.json().catch(() => Promise.reject(notPostern(this.url, response)));
    this.#warnIfIncomplete(reply as Incomplete | null);
    return reply as T;
  }

  /** Once for each reason, however many pages a command reads. */
  #warnIfIncomplete(reply: Incomplete | null) {
    for (const { reason, message } of reply?.incomplete ?? []) {
      if (!this.#warnedOf.has(reason)) warn(message);
      this.#warnedOf.add(reason);
    }
  }

  get = <T>(path: string, query?: Query) => this.call<T>('GET', path, { query });
  post = <T>(path: string, body?: Sending['body']) => this.call<T>('POST', path, { body });
  patch = <T>(path: string, body: Sending['body']) => this.call<T>('PATCH', path, { body });
  delete = (path: string, query?: Query) => this.call<void>('DELETE', path, { query });

  /** The pages of a list, until they have held `limit` items. */
  async *pages<P extends Page<unknown>>(path: string, query: Query = {}, limit = Infinity): AsyncGenerator<P> {
    let cursor: string | undefined;
    for (let left = limit; left > 0;) {
      const page = await this.get<P>(path, { ...query, cursor, limit: Math.min(left, settingsLimits.pageSize) });
      yield page;
      if (!page.nextCursor) return;
      cursor = page.nextCursor;
      left -= page.data.length;
    }
  }

  /** The items of a list, newest first, fetched a page at a time. */
  async *each<T>(path: string, query?: Query, limit?: number): AsyncGenerator<T> {
    for await (const page of this.pages<Page<T>>(path, query, limit)) yield* page.data;
  }

  async list<T>(path: string, query?: Query, limit?: number): Promise<T[]> {
    const items: T[] = [];
    for await (const item of this.each<T>(path, query, limit)) items.push(item);
    return items;
  }
}

/** For a list that a key may have no right to read, and that the command can do without. */
export function emptyIfForbidden(error: unknown): never[] {
  if (error instanceof ApiError && error.status === 403) return [];
  throw error;
}
