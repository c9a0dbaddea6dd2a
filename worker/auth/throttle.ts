// Every check of a password passes here. The counts are in D1, so they hold across isolates.
import { between, eq, inArray, or, sql } from 'drizzle-orm';
import { Refusal } from '../../core/errors.ts';
import { clientAddress } from '../../core/ingress/client-address.ts';
import { accountLimits } from '../../core/limits.ts';
import { sha256Hex } from '../../core/secrets/crypto.ts';
import { passwordTries as tries, type UserRow, users } from '../../core/tables/accounts.ts';
import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import type { RequestContext } from './context.ts';
import { knownDevice } from './devices.ts';
import { NOBODYS_HASH, passwordMatches } from './passwords.ts';

const { wrongPasswordsPerAddress, wrongPasswordsPerClient, wrongPasswordsPerEmail } = accountLimits;

/** One IPv6 subscriber has a whole /64. */
const networkOf = ({ headers }: Request) =>
  clientAddress(Object.fromEntries(headers))?.toByteArray().slice(0, 8).join('.') ?? 'unknown';

/**
 * The counts that a try adds to, in order. One that is full stops the try before the next, so a single address can
 * neither fill the table nor use up an email's count.
 */
async function countsFor(request: Request, email: string, passwordHash: string) {
  const device = await knownDevice(request, passwordHash);
  if (device) return { own: `device ${device}`, limits: { [`device ${device}`]: wrongPasswordsPerClient } };
  // People type passwords into the wrong field.
  const account = await sha256Hex(email);
  const network = networkOf(request);
  const own = `client ${account} ${network}`;
  const limits = {
    [`address ${network}`]: wrongPasswordsPerAddress,
    [own]: wrongPasswordsPerClient,
    [`email ${account}`]: wrongPasswordsPerEmail,
  };
  return { own, limits };
}

/** The counts of one account. An address's count stays, since it also guards other accounts. */
export async function triesAt(email: string) {
  const account = await sha256Hex(email);
  const fromAnyNetwork = between(tries.source, `client ${account} `, `client ${account} ~`);
  return or(eq(tries.source, `email ${account}`), fromAnyNetwork);
}

/** Counted before the password is checked, so that tries made at once cannot pass the limit together. */
async function countTry({ db, now }: RequestContext, source: string, limit: number) {
  const expiresAt = now + accountLimits.signInWindowMinutes * MINUTE_MS;
  const over = sql`${tries.expiresAt} <= ${now}`;
  const set = {
    count: sql`iif(${over}, 1, ${tries.count} + 1)`,
    expiresAt: sql`iif(${over}, ${expiresAt}, ${tries.expiresAt})`,
  };
  const counted = await db
    .insert(tries)
    .values({ source, count: 1, expiresAt })
    .onConflictDoUpdate({ target: tries.source, set })
    .returning()
    .get();
  if (counted.count <= limit) return;
  const minutes = Math.ceil((counted.expiresAt - now) / MINUTE_MS);
  throw new Refusal('rate_limited', `Too many wrong passwords. Try again in ${minutes} min.`, {
    retryAfterSeconds: Math.ceil((counted.expiresAt - now) / SECOND_MS),
  });
}

/** The user, if the password is theirs. An email without an account takes the same steps as a wrong password. */
export async function checkPassword(
  context: RequestContext,
  email: string,
  password: string,
): Promise<UserRow | undefined> {
  const { db, request } = context;
  const [user] = await db.select().from(users).where(eq(users.email, email));
  const passwordHash = user?.passwordHash ?? NOBODYS_HASH;
  const { own, limits } = await countsFor(request, email, passwordHash);
  for (const [source, limit] of Object.entries(limits)) await countTry(context, source, limit);
  if (!passwordMatches(password, passwordHash)) return undefined;

  await db.batch([
    db
      .update(tries)
      .set({ count: sql`${tries.count} - 1` })
      .where(inArray(tries.source, Object.keys(limits))),
    db.delete(tries).where(eq(tries.source, own)),
  ]);
  return user;
}
