import { base64urlnopad } from '@scure/base';
import { LRUCache } from 'lru-cache';
import { randomBytes } from '../../core/bytes.ts';
import { MINUTE_MS } from '../../core/units.ts';
import type { Background, Env } from '../env.ts';

/** 256 random bits, so a plain hash is enough to store it by. */
export const newApiKey = () => `pstn_${base64urlnopad.encode(randomBytes(32))}`;

/** Some senders can only paste a header's whole value, so the word `Bearer` is optional. */
export const bearerOf = (authorization: string | null | undefined) =>
  authorization?.replace(/^\s*Bearer\b/i, '').trim();

const notedAt = new LRUCache<string, number>({ max: 1000 });

/** At most once a minute, and never in the caller's way. Plain SQL, since ingress does not load drizzle. */
export function noteKeyUse(env: Env, background: Background, id: string, now: number) {
  if (now - (notedAt.get(id) ?? 0) < MINUTE_MS) return;
  notedAt.set(id, now);
  const update = env.DB.prepare('UPDATE api_keys SET last_used_at = ? WHERE id = ?').bind(now, id).run();
  background.waitUntil(update.catch(() => notedAt.delete(id)));
}
