import { sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/d1';
import type { Env } from './env.ts';

export const settingsDb = (env: Env) => drizzle(env.DB);
export const logDb = (env: Env) => drizzle(env.LOG);

/** A list as one parameter, for `inArray`. D1 takes at most 100 parameters. */
export const listOf = (values: readonly (string | number)[]) =>
  sql`(SELECT value FROM json_each(${JSON.stringify(values)}))`;

export const logBytes = async (env: Env) => (await logDb(env).run(sql`SELECT 1`)).meta.size_after;
