import { MiB } from './units.ts';

export const fileLimits = {
  bytes: 4 * MiB,
  /** Counted as they expand, so that aliases of aliases cannot fill the memory. */
  aliases: 10_000,
};
