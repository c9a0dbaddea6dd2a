import { MASK } from '../secrets/mask.ts';

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Merges objects and replaces everything else. A secret sent back masked stays as it is. */
export function applyPatch(current: unknown, patch: unknown): unknown {
  if (patch === MASK && typeof current === 'string') return current;
  if (!isRecord(current) || !isRecord(patch)) return patch;
  const changed = Object.entries(patch).map(([key, value]) => [
    key,
    applyPatch(Object.hasOwn(current, key) ? current[key] : undefined, value),
  ]);
  return Object.fromEntries([...Object.entries(current), ...changed]);
}
