// A webhook's token: its ledger's key, 120 random bits, and a tag under the master key.
// The tag only lets a call skip D1, and keeps guesses from reaching a ledger. The ledger's settings decide whether the
// whole token is its address, so the key in an event's id grants nothing.
import { equalBytes } from '@noble/curves/utils.js';
import { base32hexnopad } from '@scure/base';
import { toBytes } from '../../core/bytes.ts';
import { newLedgerKey, randomText } from '../../core/ids.ts';
import { hmac } from '../../core/secrets/crypto.ts';
import type { Env } from '../env.ts';
import { masterKeys } from '../settings/seal.ts';

/** Tokens made by 0.2.0 and earlier are 32 random characters, and name no ledger. */
const TOKEN = /^(?:([0-9a-v]{16})([0-9a-v]{24})([0-9a-v]{8})|[0-9a-v]{32})$/;

export const isToken = (text: string) => TOKEN.test(text);

async function tagOf(masterKey: string, text: string) {
  const mac = await hmac('SHA-256', masterKey, `postern address ${text}`);
  return base32hexnopad.encode(mac.subarray(0, 5)).toLowerCase();
}

export async function newWebhookToken(env: Env, ledger: string) {
  const text = ledger + randomText(15);
  return text + (await tagOf(masterKeys(env)[0], text));
}

export async function newAddress(env: Env, origin: string) {
  const ledger = newLedgerKey();
  return { ledger, token: await newWebhookToken(env, ledger), origin };
}

/** Nothing for a guess, for an old token, and for one that was made under a master key that has been replaced. */
export async function ledgerNamedBy(env: Env, token: string): Promise<string | undefined> {
  const [, ledger, random, tag] = TOKEN.exec(token) ?? [];
  if (!ledger || !random || !tag) return undefined;
  for (const key of masterKeys(env)) {
    if (equalBytes(toBytes(await tagOf(key, ledger + random)), toBytes(tag))) return ledger;
  }
  return undefined;
}
