import type { LosslessNumber } from 'lossless-json';

/**
 * Parsed data. A number that a double would print differently (`7615917337495251231`, `1.10`) is a `LosslessNumber`.
 * Objects may have a prototype and an own key `__proto__`, so read them with `valueAt`.
 */
export type Value = null | boolean | number | LosslessNumber | string | Value[] | { [key: string]: Value };
