// Settings are stored twice over: masked for anyone to read, and the masked fields in full under seal.
import { type Destination, maskDestination } from '../../core/api/destination.ts';
import { type MaskedWebhook, maskWebhook, type Webhook } from '../../core/api/webhook.ts';
import { toBytes } from '../../core/bytes.ts';
import { invalidInput } from '../../core/errors.ts';
import { settingsLimits } from '../../core/limits.ts';
import type { Timed } from '../../core/providers/schemes/timestamps.ts';
import type { Env } from '../env.ts';
import { seal, unseal } from './seal.ts';

export interface Signing {
  signingSecret: string;
  previousSecret: string | null;
}

function checkSize(settings: object) {
  const bytes = toBytes(JSON.stringify(settings)).length;
  if (bytes <= settingsLimits.settingsBytes) return;
  const message = `These settings take ${bytes} bytes as JSON; the limit is ${settingsLimits.settingsBytes}.`;
  throw invalidInput([{ path: '', message }]);
}

export async function sealWebhook(env: Env, webhook: Webhook) {
  checkSize(webhook);
  return { settings: maskWebhook(webhook), sealed: await seal(env, { verification: webhook.verification }) };
}

export async function openWebhook(env: Env, settings: MaskedWebhook, sealed: string): Promise<Webhook> {
  const { verification } = await unseal<Pick<Webhook, 'verification'>>(env, sealed);
  // A migration can change only the readable copy, so its tolerance is the one that counts.
  const toleranceSeconds = (settings.verification as Partial<Timed> | null)?.toleranceSeconds;
  return {
    ...settings,
    verification: verification && { ...verification, ...(toleranceSeconds && { toleranceSeconds }) },
  };
}

export async function sealDestination(env: Env, destination: Destination, signing: Signing) {
  checkSize(destination);
  const { url, fallbackUrls, headers, auth, recovery } = destination;
  const sealed = await seal(env, { fields: { url, fallbackUrls, headers, auth, recovery }, signing });
  return { settings: maskDestination(destination), sealed };
}

export async function openDestination<T extends Destination>(env: Env, settings: T, sealed: string) {
  const { fields, signing } = await unseal<{ fields: Partial<Destination>; signing: Signing }>(env, sealed);
  return { destination: { ...settings, ...fields } as T, signing };
}
