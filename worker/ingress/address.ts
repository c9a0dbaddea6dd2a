// From the token in a URL to its ledger. D1 is asked only if the token does not name one that knows it.
import { LRUCache } from 'lru-cache';
import { unavailable } from '../../core/errors.ts';
import { Allowance } from '../../core/ingress/allowance.ts';
import type { LedgerSettings } from '../../core/ledger-settings.ts';
import type { webhooks } from '../../core/tables/settings.ts';
import { SECOND_MS } from '../../core/units.ts';
import type { Background, Env } from '../env.ts';
import { hasCachedSettings, currentSettings } from '../settings/cache.ts';
import { sleep } from '../sleep.ts';
import { isToken, ledgerNamedBy } from './tokens.ts';

const GATHER_MS = 250;
const MOST_GATHERED = 5000;
const LOOKUP_WAIT_MS = 5 * SECOND_MS;

const ledgers = new LRUCache<string, string>({ max: 20_000 });
const singleLookups = new Allowance(50, 10);

const FIND_TOKENS = `SELECT id, ledger, token, previous_token AS previousToken, pending FROM webhooks
  WHERE token IN (SELECT value FROM json_each(?1)) OR previous_token IN (SELECT value FROM json_each(?1))`;

type Found = Pick<typeof webhooks.$inferSelect, 'id' | 'ledger' | 'token' | 'previousToken'> & { pending: 0 | 1 };

/** Puts the tokens that exist into the cache. Plain SQL, since ingress does not load drizzle. */
async function lookUp(env: Env, tokens: string[]) {
  const { results: rows } = await env.DB.prepare(FIND_TOKENS).bind(JSON.stringify(tokens)).all<Found>();
  // A ledger that has yet to hear of its address would call it unknown.
  const unpublished = rows.filter((row) => row.pending).map((row) => row.id);
  if (unpublished.length > 0) {
    const { publish } = await import('../settings/publish.ts');
    if (!(await publish(env, unpublished))) throw new Error('A ledger has not taken its settings.');
  }
  for (const row of rows) {
    for (const each of [row.token, row.previousToken]) if (each && tokens.includes(each)) ledgers.set(each, row.ledger);
  }
}

interface Gathering {
  tokens: string[];
  closesAt: number;
  outcome?: 'done' | 'failed';
}

let gathering: Gathering | undefined;

/** In a flood of guesses, unknown tokens wait a moment and share one query, so a real one is still found. */
async function lookUpTogether(env: Env, background: Background, token: string) {
  if (!gathering || Date.now() > gathering.closesAt + LOOKUP_WAIT_MS) {
    const opened: Gathering = { tokens: [], closesAt: Date.now() + GATHER_MS };
    gathering = opened;
    const close = async () => {
      await sleep(GATHER_MS);
      gathering = undefined;
      opened.outcome = await lookUp(env, opened.tokens).then(
        () => 'done' as const,
        () => 'failed' as const,
      );
    };
    background.waitUntil(close());
  }
  const joined = gathering;
  if (joined.tokens.length < MOST_GATHERED) {
    joined.tokens.push(token);
    // Polling, because a promise that another request resolves cannot keep this one alive.
    while (!joined.outcome && Date.now() < joined.closesAt + LOOKUP_WAIT_MS) await sleep(GATHER_MS / 5);
    if (joined.outcome === 'done') return;
  }
  throw unavailable('Postern could not look this address up. Try again shortly.');
}

/** Whether a call to this address has to wait for D1 or a ledger before its settings are known. */
export const needsLookup = (token: string) => isToken(token) && !hasCachedSettings(ledgers.get(token) ?? '');

export async function ledgerOfToken(env: Env, background: Background, token: string): Promise<string | undefined> {
  if (!isToken(token)) return undefined;
  const cached = ledgers.get(token);
  if (cached) return cached;
  const named = await ledgerNamedBy(env, token);
  const settings = named && (await currentSettings(env, named));
  if (!settings || !isAddressOf(settings, token, Date.now())) {
    await (singleLookups.take(1, Date.now()) ? lookUp(env, [token]) : lookUpTogether(env, background, token));
  }
  // A token that has been replaced is cached too, so that calls to it are shed like other refusals.
  if (named) ledgers.set(token, named);
  return ledgers.get(token);
}

export const isAddressOf = ({ token: current, previousToken }: LedgerSettings, token: string, now: number) =>
  token === current || (token === previousToken?.token && now < previousToken.expiresAt);
