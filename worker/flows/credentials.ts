import { and, eq } from 'drizzle-orm';
import type { Credential } from '../../core/api/credential.ts';
import { credentials } from '../../core/tables/flows.ts';
import { settingsDb } from '../database.ts';
import type { Env } from '../env.ts';
import { unseal } from '../settings/seal.ts';

/** Read afresh for each step, so that no ledger holds a copy and a change applies at once. */
export async function openCredential(env: Env, workspaceId: string, name: string) {
  const named = and(eq(credentials.workspaceId, workspaceId), eq(credentials.name, name));
  const [row] = await settingsDb(env).select({ sealed: credentials.sealed }).from(credentials).where(named);
  return row && unseal<Credential>(env, row.sealed);
}
