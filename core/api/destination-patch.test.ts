import { expect, test } from 'vitest';
import { MASK } from '../secrets/mask.ts';
import { patchDestination } from './destination-patch.ts';
import { destinationSchema, maskDestination } from './destination.ts';

const tokenUrl = (key: string, path = 'token') => `https://example.com/${path}?tenant=shop&api_key=${key}`;
const current = destinationSchema.parse({
  url: 'https://example.com/in',
  auth: { type: 'oauth2', tokenUrl: tokenUrl('made-up'), clientId: 'postern', clientSecret: 'made-up' },
});

test("a key in a token URL's query is masked, and stays when it is sent back", () => {
  const { auth } = maskDestination(current);
  expect(auth.tokenUrl).toBe(tokenUrl(MASK));
  expect(patchDestination(current, { auth: { ...auth, scope: 'a' } }).auth).toEqual({ ...current.auth, scope: 'a' });
});

test('a token URL takes a new key, and its old one goes to no other address', () => {
  expect(patchDestination(current, { auth: { tokenUrl: tokenUrl('new') } }).auth.tokenUrl).toBe(tokenUrl('new'));
  expect(() => patchDestination(current, { auth: { tokenUrl: tokenUrl(MASK, 'other') } })).toThrow(/auth\.tokenUrl/);
});
