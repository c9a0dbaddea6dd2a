import type { Credential } from '../../core/api/credential.ts';
import type { LedgerSettings } from '../../core/ledger-settings.ts';
import type { Env } from '../env.ts';
import { unseal } from '../settings/seal.ts';

type WithCredentials = LedgerSettings & { sealedCredentials?: Record<string, { id: string; sealed: string }> };

export async function openCredential(env: Env, { sealedCredentials = {} }: WithCredentials, name: string) {
  return Object.hasOwn(sealedCredentials, name) ? unseal<Credential>(env, sealedCredentials[name]!.sealed) : undefined;
}
