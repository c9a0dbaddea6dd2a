import type { Page } from '../core/api/common.ts';
import type { FieldProblem } from '../core/errors.ts';
import { SECOND_MS } from '../core/units.ts';
import { version } from '../package.json';
import { CliError, codeOf, type Failure, messageOf } from './errors.ts';

const TIMEOUT_MS = 120 * SECOND_MS;
const PAGE_SIZE = 200;

export type Query = Record<string, string | number | boolean | undefined>;

interface Sending {
  query?: Query;
  /** Text is taken to be JSON already, and keeps its digits. */
  body?: object | string;
  headers?: Record<string, string>;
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

const notPostern = (response: Response) =>
  new CliError(
    response.headers.has('location')
      ? `${new URL(response.url).origin} redirects to ${response.headers.get('location')}. Log in at the final address.`
      : `${new URL(response.url).origin} answered ${response.status}, but not as Postern's API does.`,
    'unavailable',
  );

export async function refusalOf(response: Response): Promise<CliError> {
  const body = (await response.json().catch(() => null)) as { error?: ApiError['detail'] } | null;
  return body?.error?.message ? new ApiError(response.status, body.error) : notPostern(response);
}

/** A `fetch` that follows no redirect, gives up in time, and says why it failed. */
export async function reach(url: URL, init: RequestInit): Promise<Response> {
  try {
    return await fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(TIMEOUT_MS), ...init });
  } catch (error) {
    const cause = (error as Error).cause ?? error;
    const reason = codeOf(cause) === 'ECONNREFUSED' ? 'nothing listens there. Is Postern running?' : messageOf(cause);
    throw new CliError(`Cannot reach ${url.origin}: ${reason}`, 'unavailable');
  }
}

/** Paths are relative to /api/v1. The type of a reply is one of those in core/api. */
export class Client {
  /** Undefined means the default workspace. */
  workspaceId: string | undefined;
  readonly url: string;
  /** Say who is asking, on every request. */
  readonly headers: Record<string, string>;

  constructor({ url, key }: { url: string; key: string }) {
    this.url = url;
    this.headers = { authorization: `Bearer ${key}`, 'user-agent': `postern-cli/${version}` };
  }

  /** The reply as it came, if it is a success. */
  async send(method: string, path: string, { query = {}, body, headers }: Sending = {}): Promise<Response> {
    const url = new URL(`/api/v1${path}`, this.url);
    for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, `${value}`);
    const response = await reach(url, {
      method,
      headers: { ...this.headers, ...(body && { 'content-type': 'application/json' }), ...headers },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
    });
    if (!response.ok) throw await refusalOf(response);
    return response;
  }

  async call<T>(method: string, path: string, sending?: Sending): Promise<T> {
    const response = await this.send(method, path, sending);
    if (response.status === 204) return undefined as T;
    return (await response.json().catch(() => Promise.reject(notPostern(response)))) as T;
  }

  get = <T>(path: string, query?: Query) => this.call<T>('GET', path, { query });
  post = <T>(path: string, body?: Sending['body']) => this.call<T>('POST', path, { body });
  patch = <T>(path: string, body: Sending['body']) => this.call<T>('PATCH', path, { body });
  delete = (path: string, query?: Query) => this.call<void>('DELETE', path, { query });

  /** The items of a list, newest first, fetched a page at a time. */
  async *each<T>(path: string, query: Query = {}, limit = Infinity): AsyncGenerator<T> {
    let cursor: string | undefined;
    for (let left = limit; left > 0;) {
      const page = await this.get<Page<T>>(path, { ...query, cursor, limit: Math.min(left, PAGE_SIZE) });
      yield* page.data;
      if (!page.nextCursor) return;
      cursor = page.nextCursor;
      left -= page.data.length;
    }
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
