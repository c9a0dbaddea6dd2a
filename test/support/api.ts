export interface ApiOptions {
  /** The admin key by default. `null` sends none. */
  key?: string | null;
  headers?: Record<string, string>;
}

/** Calls below /api/v1. A string or bytes are sent as they are, and anything else as JSON. */
export function apiClient(server: { url: string; adminKey: string }) {
  async function api(
    method: string,
    path: string,
    body?: unknown,
    { key = server.adminKey, headers }: ApiOptions = {},
  ) {
    const sent = new Headers(headers);
    if (key !== null && !sent.has('authorization')) sent.set('authorization', `Bearer ${key}`);
    if (body !== undefined && !sent.has('content-type')) sent.set('content-type', 'application/json');
    const response = await fetch(`${server.url}/api/v1${path}`, {
      method,
      headers: sent,
      body: typeof body === 'string' || body instanceof Uint8Array ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = text !== '' && response.headers.get('content-type')?.includes('json');
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  }

  const expectingSuccess = (method: string) => async (path: string, body?: unknown) => {
    const answer = await api(method, path, body);
    if (answer.status < 200 || answer.status > 299) {
      throw new Error(`${method} ${path} answered ${answer.status}: ${JSON.stringify(answer.body)}`);
    }
    return answer.body;
  };

  return {
    api,
    get: expectingSuccess('GET'),
    post: expectingSuccess('POST'),
    patch: expectingSuccess('PATCH'),
    delete: expectingSuccess('DELETE'),
  };
}
