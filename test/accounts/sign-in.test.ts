import { beforeAll, describe, expect, test } from 'vitest';
import { accountLimits as limits } from '../../core/limits.ts';
import { onRequest } from '../../dashboard/functions/api/[[path]].ts';
import { startServe, until, usePostern } from '../support/index.ts';
import { DAY, HOUR, MINUTE, times } from '../support/scenario.ts';
import { browser, newEmail, newKey, newOrganization, PASSWORD, tokenOf, withKey } from './people.ts';

const postern = usePostern();

const NEW_PASSWORD = 'a different password';
const signIn = (client, email: string, password = PASSWORD) => client.call('POST', '/sign-in', { email, password });
const someone = async (role = 'viewer') => (await newOrganization(postern)).join(role);

async function anotherBrowserOf({ email }) {
  const other = browser(postern);
  expect((await signIn(other, email)).status).toBe(200);
  return other;
}

describe('the first run', () => {
  const claim = (token: string, fields = {}, client = browser(postern)) =>
    client.call('POST', '/setup', { token, name: 'Owner', email: newEmail(), password: PASSWORD, ...fields });

  test('a stranger can neither claim a new installation nor ask for a link', async () => {
    const stranger = browser(postern);
    await postern.post('/owner-links');
    for (const token of ['', '0'.repeat(32), postern.adminKey]) expect((await claim(token)).status).toBe(404);
    expect(await stranger.status('POST', '/owner-links')).toBe(401);
    expect(await stranger.get('/setup')).toEqual({ hasOwner: false });
  });

  test('only the latest link works, only once, and a mistake in the form does not use it up', async () => {
    const earlier = await postern.post('/owner-links');
    const link = await postern.post('/owner-links');
    expect(link).toMatchObject({ url: `${postern.url}/setup#${tokenOf(link)}`, hasOwner: false });
    expect((await claim(tokenOf(earlier))).status).toBe(404);
    expect((await claim(tokenOf(link), { email: 'no address' })).status).toBe(422);

    const answers = await times(3, () => claim(` ${tokenOf(link)}\r\n`, { organizationName: 'Shop' }));
    expect(answers.map(({ status }) => status).toSorted((a, b) => a - b)).toEqual([200, 404, 404]);
    const { body } = answers.find(({ status }) => status === 200)!;
    expect(body).toMatchObject({ kind: 'user', role: 'owner', organizations: [{ name: 'Shop' }] });
    expect((await postern.get('/members')).data).toHaveLength(1);
    expect(await postern.get('/setup')).toEqual({ hasOwner: true });
  });

  test('the admin key can ask for another, which cannot take over an account', async () => {
    const [{ email }] = (await postern.get('/members')).data;
    const token = tokenOf(await postern.post('/owner-links'));
    expect((await claim(token, { email, password: NEW_PASSWORD })).status).toBe(401);
    expect((await claim(token)).body.role).toBe('owner');
  });

  test('serve prints a link for as long as there is no owner, and the session outlives a restart', async () => {
    const first = await startServe();
    const [url] = await until(() => /http\S+\/setup#\w+/.exec(first.output));
    const owner = browser(first);
    expect((await claim(tokenOf({ url }), {}, owner)).body.role).toBe('owner');
    await first.stop();

    const second = await startServe({ dataDir: first.dataDir, args: ['--port', new URL(first.url).port] });
    await until(() => second.output.includes('sign in'));
    expect(second.output).not.toContain('/setup#');
    expect(await owner.status('POST', '/workspaces', { name: 'Staging' })).toBe(201);
  });

  test('a password has a least and a greatest length', async () => {
    const { adminKey } = await newOrganization(postern);
    const statusFor = async (length: number) =>
      (
        await claim(tokenOf(await adminKey.post('/owner-links')), {
          password: PASSWORD.padEnd(length, 'x').slice(0, length),
        })
      ).status;
    expect(await statusFor(limits.shortestPasswordChars - 1)).toBe(422);
    expect(await statusFor(limits.shortestPasswordChars)).toBe(200);
    expect(await statusFor(limits.longestPasswordChars)).toBe(200);
    expect(await statusFor(limits.longestPasswordChars + 1)).toBe(422);
  });
});

describe('signing in', () => {
  test('takes the email in any case, and says the same for a wrong password and an unknown email', async () => {
    const { email } = await someone();
    expect((await signIn(browser(postern), ` ${email.toUpperCase()}\n`)).body.user.email).toBe(email);
    for (const tried of [email, newEmail()]) {
      const { status, body, headers } = await signIn(browser(postern), tried, NEW_PASSWORD);
      expect([status, body.error.message]).toEqual([401, 'The email or the password is wrong.']);
      expect(headers.getSetCookie()).toEqual([]);
    }
  });

  test('wrong passwords lock out their sender for a while, even when sent at once, but not the owner', async () => {
    const { email } = await someone();
    const guesser = browser(postern);
    const answers = await times(limits.wrongPasswordsPerClient + 1, () => signIn(guesser, email, 'guess'));
    expect(answers.filter(({ status }) => status === 401)).toHaveLength(limits.wrongPasswordsPerClient);
    const { status, headers } = await signIn(guesser, email);
    expect(status).toBe(429);
    expect(Number(headers.get('retry-after'))).toBeGreaterThan(0);
    expect((await signIn(browser(postern), email)).status).toBe(200);

    await postern.advance(limits.signInWindowMinutes * MINUTE);
    expect((await signIn(guesser, email)).status).toBe(200);
  });

  /** Stands in for all but the last of the wrong passwords, each of which costs a hash. */
  const nearlyFill = (kind: string, limit: number) =>
    postern.d1('DB', `UPDATE password_tries SET count = ${limit - 1} WHERE source LIKE '${kind} %'`);

  test('guesses from many addresses lock an email, except in a browser that has signed in before', async () => {
    const person = await someone();
    await signIn(browser(postern), person.email, 'guess');
    await nearlyFill('email', limits.wrongPasswordsPerEmail);
    expect((await signIn(browser(postern), person.email, 'guess')).status).toBe(401);
    expect((await signIn(browser(postern), person.email)).status).toBe(429);

    const pretender = browser(postern);
    for (const name of person.cookies.keys()) pretender.cookies.set(name, `device.${'0'.repeat(64)}`);
    expect((await signIn(pretender, person.email)).status).toBe(429);
    await person.post('/sign-out');
    expect((await signIn(person, person.email)).status).toBe(200);
  });

  test('guesses at many emails lock an address, and for IPv6 its /64', async () => {
    const guessFrom = async (address: string) => (await signIn(browser(postern, address), newEmail())).status;
    await guessFrom('2001:db8::1');
    await nearlyFill('address', limits.wrongPasswordsPerAddress);
    expect(await guessFrom('2001:db8::2')).toBe(401);
    expect(await guessFrom('2001:db8::3')).toBe(429);
    expect(await guessFrom('2001:db8:0:1::1')).toBe(401);
  });
});

describe('the cookie', () => {
  let admin;
  beforeAll(async () => void (admin = await someone('admin')));

  const create = async (headers) => {
    const options = { key: null, headers: { cookie: admin.cookieHeader(), ...headers } };
    return (await postern.api('POST', '/workspaces', { name: 'New' }, options)).status;
  };
  const csrf = { 'postern-csrf': '1' };

  test('on plain http is HttpOnly, strict and named for its port', async () => {
    const { headers, body } = await signIn(browser(postern), admin.email);
    const [session, device] = headers.getSetCookie();
    const [, token] = new RegExp(`^postern_session_${new URL(postern.url).port}=(\\w+);`).exec(session)!;
    for (const cookie of [session, device]) expect(cookie).toMatch(/; Path=\/; HttpOnly; SameSite=Strict$/);
    expect(JSON.stringify([body, await postern.d1('DB', 'SELECT * FROM sessions')])).not.toContain(token);
  });

  test("changes nothing unless the request is from the dashboard's own page", async () => {
    const sibling = 'http://127.0.0.1:1';
    expect(await create({ ...csrf, origin: postern.url, 'sec-fetch-site': 'same-origin' })).toBe(201);
    expect(await create({ ...csrf, origin: postern.url })).toBe(201);
    for (const headers of [
      {},
      csrf,
      { origin: postern.url, 'sec-fetch-site': 'same-origin' },
      { ...csrf, origin: 'null' },
      { ...csrf, origin: sibling },
      { ...csrf, origin: sibling, 'sec-fetch-site': 'same-site' },
      { ...csrf, origin: 'https://example.com', 'sec-fetch-site': 'cross-site' },
    ]) {
      expect([headers, await create(headers)]).toEqual([headers, 403]);
    }
  });

  test('another site can neither sign a visitor in nor get a preflight through', async () => {
    const options = { key: null, headers: { origin: 'https://example.com', 'content-type': 'text/plain' } };
    const forged = await postern.api('POST', '/sign-in', { email: admin.email, password: PASSWORD }, options);
    expect(forged.status).toBe(403);
    const preflight = await postern.api('OPTIONS', '/workspaces', undefined, options);
    expect(preflight.headers.get('access-control-allow-origin')).toBeNull();
  });

  test('is ignored when there is a key', async () => {
    expect(await admin.status('GET', '/me', undefined, { authorization: 'Bearer pstn_unknown' })).toBe(401);
  });

  test('behind the Pages function on https is Secure and bound to its host, and links lead to that site', async () => {
    const site = 'https://dashboard.example.com';
    const page = { origin: site, 'sec-fetch-site': 'same-origin', ...csrf };
    const binding = {
      fetch: async (request: Request) =>
        fetch(request.url.replace(site, postern.url), {
          method: 'POST',
          headers: request.headers,
          body: await request.text(),
        }),
    };
    const post = (path: string, body: object, headers = {}) => {
      const init = { method: 'POST', body: JSON.stringify(body), headers: { ...page, ...headers } };
      return onRequest({ request: new Request(`${site}/api/v1${path}`, init), env: { POSTERN: binding } });
    };

    const [session] = (await post('/sign-in', { email: admin.email, password: PASSWORD })).headers.getSetCookie();
    expect(session).toMatch(/^__Host-postern_session=\w+; Max-Age=\d+; Path=\/; HttpOnly; Secure; SameSite=Strict$/);
    const [cookie] = session.split(';');
    const invite = (headers) => post('/invitations', { email: newEmail() }, { cookie, ...headers });
    expect(await (await invite({})).json()).toMatchObject({ url: expect.stringContaining(`${site}/invite#`) });
    expect((await invite({ origin: 'https://other.example.com', 'sec-fetch-site': 'same-site' })).status).toBe(403);
  });
});

describe('a session', () => {
  test('ends alone on sign-out, even for a copy of its cookie, and with all others on sign-out everywhere', async () => {
    const person = await someone();
    const [second, third] = await times(2, () => anotherBrowserOf(person));
    const cookie = person.cookieHeader();
    await person.post('/sign-out');
    expect(person.cookieHeader()).not.toContain('session');
    expect(await person.status('GET', '/me', undefined, { cookie })).toBe(401);

    await second.post('/sign-out-everywhere');
    for (const each of [second, third]) expect(await each.status('GET', '/me')).toBe(401);
  });

  test('that changes the password must know the old one, and is the only one left', async () => {
    const person = await someone();
    const other = await anotherBrowserOf(person);
    const cookie = person.cookieHeader();
    const wrong = await person.call('POST', '/me/password', { currentPassword: 'guess', newPassword: NEW_PASSWORD });
    expect(wrong.body.error.fields).toEqual([{ path: 'currentPassword', message: 'is wrong' }]);

    await person.post('/me/password', { currentPassword: PASSWORD, newPassword: NEW_PASSWORD });
    expect(await person.status('GET', '/me')).toBe(200);
    expect(await other.status('GET', '/me')).toBe(401);
    expect(await other.status('GET', '/me', undefined, { cookie })).toBe(401);
    expect((await signIn(other, person.email)).status).toBe(401);
    expect((await signIn(other, person.email, NEW_PASSWORD)).status).toBe(200);
  });
});

describe('a reset link', () => {
  const reset = (link, client = browser(postern)) =>
    client.status('POST', '/reset-password', { token: tokenOf(link), password: NEW_PASSWORD });

  test('sets the password once, and ends the sessions', async () => {
    const organization = await newOrganization(postern);
    const [admin, viewer] = [await organization.join('admin'), await organization.join('viewer')];
    const link = await admin.post('/reset-links', { email: viewer.email });
    const details = await browser(postern).post('/links/inspect', { token: tokenOf(link) });
    expect(details).toMatchObject({ kind: 'reset', email: viewer.email });
    expect(await viewer.status('GET', '/me')).toBe(200);

    expect([await reset(link), await reset(link)]).toEqual([200, 404]);
    expect(await viewer.status('GET', '/me')).toBe(401);
    expect((await signIn(viewer, viewer.email, NEW_PASSWORD)).status).toBe(200);
  });

  test("is no way into a stronger account, one's own, or another organization", async () => {
    const [ours, theirs] = await times(2, () => newOrganization(postern));
    const [admin, owner, rising, shared] = await times(4, (n) => ours.join(['admin', 'owner'][n] ?? 'viewer'));
    const ask = ({ email }, client = admin) => client.status('POST', '/reset-links', { email });
    expect([await ask(owner), await ask(admin), await ask(await theirs.join('viewer'))]).toEqual([403, 403, 404]);
    expect(await ask(admin, await newKey(postern, admin, (await admin.get('/me')).scopes))).toBe(403);

    const links = await times(2, (n) => admin.post('/reset-links', { email: [rising, shared][n].email }));
    await owner.patch(`/members/${rising.id}`, { role: 'owner' });
    const invitation = await theirs.adminKey.post('/invitations', { email: shared.email });
    expect(await reset(invitation)).toBe(404);
    await shared.post('/invitations/accept', { token: tokenOf(invitation) });
    for (const link of links) expect(await reset(link)).toBe(404);
    expect(await ask(shared, owner)).toBe(403);
    expect(await reset(await postern.post('/reset-links', { email: shared.email }))).toBe(200);
  });
});

test('links and sessions last as long as stated, and cron then deletes them', async () => {
  const { adminKey, join } = await newOrganization(postern);
  const person = await join('viewer');
  const inspecting = (link) => () => withKey(postern, null).status('POST', '/links/inspect', { token: tokenOf(link) });
  const ownerLink = inspecting(await adminKey.post('/owner-links'));
  const resetLink = inspecting(await adminKey.post('/reset-links', { email: person.email }));
  const invitation = inspecting(await adminKey.post('/invitations', { email: newEmail() }));
  const session = () => person.status('GET', '/me');
  const lifetimes = [
    [ownerLink, limits.ownerLinkHours * HOUR],
    [resetLink, limits.resetLinkHours * HOUR],
    [invitation, limits.invitationDays * DAY],
    [session, limits.sessionDays * DAY],
  ] as const;

  const start = postern.now();
  const ages = lifetimes.flatMap(([, lasts]) => [lasts - 5 * MINUTE, lasts + MINUTE]);
  for (const age of [...new Set(ages)].toSorted((a, b) => a - b)) {
    await postern.advance(start + age - postern.now());
    for (const [use, lasts] of lifetimes) expect((await use()) === 200).toBe(age < lasts);
  }
  await postern.cron();
  for (const table of ['sessions', 'links', 'password_tries']) {
    expect(await postern.d1('DB', `SELECT * FROM ${table}`)).toEqual([]);
  }
});
