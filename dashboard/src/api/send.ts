import { CSRF_HEADER, ORGANIZATION_HEADER } from '~core/api/account.ts';
import { IDEMPOTENCY_HEADER } from '~core/api/idempotency.ts';
import type { FieldProblem } from '~core/errors.ts';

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

export interface ApiRequest {
  method: string;
  path: string;
  organizationId: string;
  /** JSON. */
  body?: string;
  revision?: number;
}

export const apiUrl = (path: string) => `/api/v1${path}`;

const unreachable = () =>
  Promise.reject(new ApiError(0, 'unreachable', 'Postern cannot be reached. Check your connection.'));

/** One request. It rejects unless the reply is a success. */
export async function send(request: ApiRequest, { key, signal }: { key?: string; signal?: AbortSignal }) {
  const { method, path, organizationId, body, revision } = request;
  const headers = new Headers({ [CSRF_HEADER]: '1' });
  if (organizationId) headers.set(ORGANIZATION_HEADER, organizationId);
  if (body !== undefined) headers.set('content-type', 'application/json');
  if (revision !== undefined) headers.set('if-match', `"${revision}"`);
  if (key) headers.set(IDEMPOTENCY_HEADER, key);
  const response = await fetch(apiUrl(path), { method, headers, body, signal }).catch(unreachable);
  // A write's reply that breaks off halfway is lost too.
  if (key) await response.clone().arrayBuffer().catch(unreachable);
  if (response.ok) return response;

  // A proxy in between may answer with a page of its own.
  const { error } = await response.json().catch(() => ({}));
  const message = error?.message ?? `The server answered ${response.status}.`;
  throw new ApiError(response.status, error?.code ?? 'unavailable', message, error?.fields);
}
