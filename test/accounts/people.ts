import { expect } from 'vitest';
import type { Postern } from '../support/index.ts';

export const PASSWORD = 'correct horse battery';

let made = 0;
export const newEmail = (role = 'person') => `${role}-${++made}@example.com`;
export const tokenOf = ({ url }: { url: string }) => new URL(url).hash.slice(1);
export const inOrganization = (id: string) => ({ 'postern-organization': id });

type Headers = Record<string, string>;

function client(call: (method: string, path: string, body?: unknown, headers?: Headers) => ReturnType<Postern['api']>) {
  const succeeding = (method: string) => async (path: string, body?: unknown) => {
    const answer = await call(method, path, body);
    expect(answer.status, `${method} ${path}: ${JSON.stringify(answer.body)}`).toBeLessThan(300);
    return answer.body;
  };
  return {
    call,
    status: async (...request: Parameters<typeof call>) => (await call(...request)).status,
    get: succeeding('GET'),
    post: succeeding('POST'),
    patch: succeeding('PATCH'),
    delete: succeeding('DELETE'),
  };
}

export type Client = ReturnType<typeof client>;

/** Hashing a password can hold the server up until it closes an idle connection that a request has just taken. */
const NO_REUSE = { connection: 'close' };

export const withKey = (postern: Postern, key: string | null, always: Headers = {}) =>
  client((method, path, body, headers) =>
    postern.api(method, path, body, { key, headers: { ...NO_REUSE, ...always, ...headers } }),
  );

/** Keeps cookies, and sends the headers that the dashboard's page does. Each has an address of its own. */
export function browser(postern: Pick<Postern, 'url' | 'api'>, address = `198.18.${++made >> 8}.${made & 255}`) {
  const cookies = new Map<string, string>();
  const cookieHeader = () => [...cookies].map((pair) => pair.join('=')).join('; ');
  const page = { origin: postern.url, 'sec-fetch-site': 'same-origin', 'postern-csrf': '1', 'x-test-ip': address };
  const calls = client(async (method, path, body, extra) => {
    const headers = { ...NO_REUSE, ...page, cookie: cookieHeader(), ...extra };
    const answer = await postern.api(method, path, body, { key: null, headers });
    for (const line of answer.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line)!;
      if (value) cookies.set(name, value);
      else cookies.delete(name);
    }
    return answer;
  });
  return { ...calls, cookies, cookieHeader };
}

/** Invites someone new, who accepts and is then signed in. `id` is the membership's. */
export async function join(postern: Postern, inviter: Client, role: string, workspaceIds?: string[]) {
  const email = newEmail(role);
  const invitation = await inviter.post('/invitations', { email, role, workspaceIds });
  const person = browser(postern);
  const me = await person.post('/invitations/accept', { token: tokenOf(invitation), name: role, password: PASSWORD });
  const { id } = (await inviter.get('/members?limit=200')).data.find((member) => member.email === email);
  return { ...person, email, id, userId: me.user.id };
}

/** A new organization without members, and the admin key acting in it. */
export async function newOrganization(postern: Postern, name = 'Example') {
  const { id } = await postern.post('/organizations', { name });
  const adminKey = withKey(postern, postern.adminKey, inOrganization(id));
  return {
    id,
    adminKey,
    workspaceId: (await adminKey.get('/me')).defaultWorkspaceId,
    join: (role: string, workspaceIds?: string[]) => join(postern, adminKey, role, workspaceIds),
  };
}

export async function newKey(postern: Postern, maker: Client, scopes: readonly string[], fields = {}) {
  const { id, key } = await maker.post('/api-keys', { name: 'script', scopes, ...fields });
  return { ...withKey(postern, key), id, key };
}
