import { generateKeyPairSync, sign } from 'node:crypto';
import twilio from 'twilio/lib/webhooks/webhooks.js';
import { expect, test } from 'vitest';
import { ADDRESS, received, verify } from '../../test/providers/direct.ts';
import { providerLimits } from '../limits.ts';
import { handshakePayload } from './handshakes.ts';

test('a handshake stops at its size', () => {
  const challengeIn = (bytes: number) => {
    const call = { headers: { 'content-type': 'application/json' }, body: '{"challenge":"c"}'.padEnd(bytes) };
    return handshakePayload(received(call))?.textAt('challenge');
  };
  const most = providerLimits.handshakeBodyBytes;
  expect([challengeIn(most), challengeIn(most + 1)]).toEqual(['c', undefined]);
});

test("Twilio's form stops at its size", async () => {
  const verdictOn = (bytes: number) => {
    const a = 'x'.repeat(bytes - 'a='.length);
    const headers = {
      'content-type': 'application/x-www-form-urlencoded',
      'x-twilio-signature': twilio.getExpectedTwilioSignature('made-up', ADDRESS, { a }),
    };
    return verify('twilio', { headers, body: `a=${a}` }, 'made-up');
  };
  const most = providerLimits.twilioFormBytes;
  expect(await verdictOn(most)).toMatchObject({ valid: true });
  expect(await verdictOn(most + 1)).toMatchObject({ valid: false, reason: `form larger than ${most} bytes` });
});

test('only the first public-key signatures of a list are tried', async () => {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const secret = `whpk_${publicKey.export({ type: 'spki', format: 'der' }).subarray(-32).toString('base64')}`;
  const seconds = 1_780_000_000;
  const entry = (body: string) =>
    `v1a,${sign(null, Buffer.from(`msg_1.${seconds}.${body}`), privateKey).toString('base64')}`;
  const validAt = async (place: number) => {
    const list = [...Array(place - 1).fill(entry('other')), entry('{}')].join(' ');
    const headers = { 'webhook-id': 'msg_1', 'webhook-timestamp': String(seconds), 'webhook-signature': list };
    return (await verify('standard-webhooks', { headers, body: '{}' }, secret, {}, seconds * 1000)).valid;
  };
  const most = providerLimits.publicKeySignatures;
  expect([await validAt(most), await validAt(most + 1)]).toEqual([true, false]);
});
