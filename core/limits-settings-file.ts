import { MiB } from './units.ts';

export const fileLimits = {
  bytes: 4 * MiB,
  /** Uses of one anchor, counted as they expand, so that aliases of aliases cannot fill the memory. */
  aliases: 1000,
};
