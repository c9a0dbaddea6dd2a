import { expect, test } from 'vitest';
import { accountLimits } from '../../core/limits.ts';
import { usePostern } from '../support/index.ts';
import { browser, newOrganization, PASSWORD, tokenOf } from './people.ts';

const postern = usePostern();

const refusedFields = ({ body }) => body.error?.fields?.map(({ path }) => path);

test('a guessable password is refused wherever one is chosen, and the link stays usable', async () => {
  const { adminKey, join } = await newOrganization(postern);
  const person = await join('viewer');
  const change = { currentPassword: PASSWORD, newPassword: person.email };
  expect(refusedFields(await person.call('POST', '/me/password', change))).toEqual(['newPassword']);

  for (const [route, link, fields] of [
    ['/setup', await adminKey.post('/owner-links'), { name: 'Owner', email: 'first@example.com' }],
    ['/invitations/accept', await adminKey.post('/invitations', { email: 'new@example.com' }), { name: 'New' }],
    ['/reset-password', await adminKey.post('/reset-links', { email: person.email }), {}],
  ]) {
    const choose = (password) => browser(postern).call('POST', route, { token: tokenOf(link), ...fields, password });
    expect(refusedFields(await choose('password123'))).toEqual(['password']);
    expect((await choose(PASSWORD)).status).toBe(200);
  }
});

test("a reset lifts that account's lockout, in every browser", async () => {
  const { adminKey, join } = await newOrganization(postern);
  const [person, other] = [await join('viewer'), await join('viewer')];
  const phone = browser(postern);
  const signIn = ({ email }, password: string) => phone.status('POST', '/sign-in', { email, password });
  for (const each of [person, other]) await signIn(each, 'a wrong guess');
  await postern.d1(
    'DB',
    `UPDATE password_tries SET count = ${accountLimits.wrongPasswordsPerEmail} WHERE source NOT LIKE 'address%'`,
  );
  expect(await signIn(person, PASSWORD)).toBe(429);

  const token = tokenOf(await adminKey.post('/reset-links', { email: person.email }));
  await browser(postern).post('/reset-password', { token, password: 'a different password' });
  expect([await signIn(other, PASSWORD), await signIn(person, 'a different password')]).toEqual([429, 200]);
});
