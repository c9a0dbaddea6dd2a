import { CSRF_HEADER, ORGANIZATION_HEADER } from '~core/api/account.ts';
import type { FieldProblem } from '~core/errors.ts';
import { createPreference } from '~/lib/store.ts';

export const chosenOrganization = createPreference('organization');

export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly fields: FieldProblem[] = [],
  ) {
    super(message);
  }
}

export type Query = Record<string, string | number | boolean | null | undefined>;

interface Options {
  body?: unknown;
  /** Makes the request fail with a 412 if the resource has changed since. */
  revision?: number;
  signal?: AbortSignal;
}

export function queryString(query: Query = {}) {
  const given = Object.entries(query).filter(([, value]) => (value ?? '') !== '');
  return given.length > 0 ? `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : '';
}

export const apiUrl = (path: string) => `/api/v1${path}`;

export async function request(method: string, path: string, { body, revision, signal }: Options = {}) {
  const headers = new Headers({ [CSRF_HEADER]: '1' });
  if (chosenOrganization.get()) headers.set(ORGANIZATION_HEADER, chosenOrganization.get());
  if (body !== undefined) headers.set('content-type', 'application/json');
  if (revision !== undefined) headers.set('if-match', `"${revision}"`);
  const response = await fetch(apiUrl(path), { method, headers, body: JSON.stringify(body), signal }).catch(() => {
    throw new ApiError(0, 'unreachable', 'Postern cannot be reached. Check your connection.');
  });
  if (response.ok) return response;

  // A proxy in between may answer with a page of its own.
  const { error } = await response.json().catch(() => ({}));
  const message = error?.message ?? `The server answered ${response.status}.`;
  throw new ApiError(response.status, error?.code ?? 'unavailable', message, error?.fields);
}

async function json<T>(method: string, path: string, options?: Options): Promise<T> {
  const response = await request(method, path, options);
  return response.status === 204 ? (undefined as T) : response.json();
}

/** Paths are below /api/v1, and the types come from core/api. */
export const api = {
  get: <T>(path: string, query?: Query, signal?: AbortSignal) => json<T>('GET', path + queryString(query), { signal }),
  post: <T = void>(path: string, body: unknown = {}) => json<T>('POST', path, { body }),
  patch: <T>(path: string, body: unknown, revision?: number) => json<T>('PATCH', path, { body, revision }),
  delete: (path: string, query?: Query) => json<void>('DELETE', path + queryString(query)),
};
