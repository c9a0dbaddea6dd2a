// What the nodes with an outside effect have in common.
import type { Credential, CredentialType } from '../../../core/api/credential.ts';
import { retryAfterSeconds } from '../../../core/delivery/retry.ts';
import type { Outcome, Resumption } from '../../../core/flows/outcome.ts';
import type { LedgerSettings } from '../../../core/ledger-settings.ts';
import { templateFailed } from '../../../core/log/unquoted.ts';
import type { Value } from '../../../core/payloads/value.ts';
import { maskEchoes } from '../../../core/secrets/masking.ts';
import { shorten } from '../../../core/templates/errors.ts';
import { TemplateError } from '../../../core/templates/index.ts';
import type { Scope } from '../../../core/templates/scope.ts';
import type { Env } from '../../env.ts';
import type { Answer } from '../../outbound/client.ts';

export interface EffectContext {
  env: Env;
  settings: LedgerSettings;
  scope: Scope;
  eventId: string;
  runId: string;
  /** The same for every try of one step. */
  idempotencyKey: string;
  /** The value of `Postern-Hops`. */
  hops: number;
  attempt: number;
  resumption?: Resumption;
  credential(name: string): Promise<Credential | undefined>;
}

/** The step cannot be done, and trying again would change nothing. The message is for the user. */
export class Unworkable extends Error {
  /** A message that quotes the record needs a `summary` that does not. */
  constructor(
    message: string,
    readonly summary = message,
  ) {
    super(message);
  }
}

export function naming<T>(setting: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof TemplateError
      ? new Unworkable(`${setting}: ${error.message}`, templateFailed(setting))
      : error;
  }
}

export async function credentialNamed<Type extends CredentialType>(
  context: EffectContext,
  name: string,
  ...types: Type[]
) {
  const credential = await context.credential(name);
  if (!credential) throw new Unworkable(`This workspace has no credential "${name}"`);
  if (!types.includes(credential.type as Type)) {
    throw new Unworkable(`The credential "${name}" is of the type ${credential.type}, not ${types.join(' or ')}`);
  }
  return credential as Extract<Credential, { type: Type }>;
}

/** A shorter secret, such as `1`, would blot out innocent data that later nodes rely on. */
const SHORTEST_SECRET = 6;

/** What a reply might quote of a secret URL: its path, a long part of the path, or a value of its query. */
export function secretsIn(url: string): string[] {
  const { pathname, search, searchParams } = new URL(url);
  const asWritten = search
    .slice(1)
    .split('&')
    .map((pair) => pair.slice(pair.indexOf('=') + 1));
  const tokens = pathname.split('/').filter(({ length }) => length > 12);
  const parts = [pathname.replace(/\/$/, ''), ...tokens, ...asWritten, ...searchParams.values()];
  return parts.filter(({ length }) => length >= SHORTEST_SECRET);
}

export const maskInData = (text: string, secrets: string[]) =>
  maskEchoes(
    text,
    secrets.filter(({ length }) => length >= SHORTEST_SECRET),
  );

export const quoted = (text: string, secrets: string[]) =>
  shorten(
    maskEchoes(text, secrets)
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .trim(),
    300,
  );

export function failureOf(answer: Answer, secrets: string[], result?: Value): Extract<Outcome, { kind: 'fail' }> {
  const { statusCode: status, error, text, retryAfter } = answer;
  const summary = error ?? `the answer was ${status}`;
  const cause = [summary, text && quoted(text, secrets)].filter(Boolean).join(': ');
  return {
    kind: 'fail',
    error: cause,
    summary,
    status,
    retryAfterSeconds: retryAfterSeconds(retryAfter, Date.now()),
    result,
  };
}
