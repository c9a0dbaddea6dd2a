// Settings as plain trees, whatever their fields are.
import { isRecord } from '../api/patch.ts';

export type Tree = Record<string, unknown>;
export type Path = readonly (string | number)[];

export const valueAt = (tree: unknown, path: Path): unknown =>
  path.reduce(
    (node, key) => (typeof node === 'object' && node && Object.hasOwn(node, key) ? (node as Tree)[key] : undefined),
    tree,
  );

/** A copy in which `change` has replaced every text. */
export function mapTexts<T>(tree: T, change: (text: string, path: Path) => unknown, path: Path = []): T {
  if (typeof tree === 'string') return change(tree, path) as T;
  if (Array.isArray(tree)) return tree.map((item: unknown, index) => mapTexts(item, change, [...path, index])) as T;
  if (!isRecord(tree)) return tree;
  return Object.fromEntries(
    Object.entries(tree).map(([key, value]) => [key, mapTexts(value, change, [...path, key])]),
  ) as T;
}

/** The order of an object's members makes no difference. */
export function isSameTree(one: unknown, other: unknown): boolean {
  if (Array.isArray(one) && Array.isArray(other))
    return one.length === other.length && one.every((item, index) => isSameTree(item, other[index]));
  if (!isRecord(one) || !isRecord(other)) return one === other;
  return Object.keys({ ...one, ...other }).every((key) => isSameTree(valueAt(one, [key]), valueAt(other, [key])));
}

const isNothing = (value: unknown) => value === undefined || value === null;

/** Where two trees differ. A list counts as one value, and null as none. */
export function differences(before: unknown, after: unknown, path: Path = []): Path[] {
  if (isRecord(after) && (isRecord(before) || isNothing(before))) {
    const keys = new Set([...Object.keys(after), ...Object.keys(before ?? {})]);
    return [...keys].flatMap((key) => differences(valueAt(before, [key]), valueAt(after, [key]), [...path, key]));
  }
  return isSameTree(before ?? null, after ?? null) ? [] : [path];
}

/** A union with another value in this field is of another shape, and a PATCH replaces it whole. */
const DISCRIMINATORS = ['verification.provider', 'auth.type', 'settings.type', 'settings.auth.type'];

/** `after` with a null wherever only `before` has a member, since a PATCH keeps what it does not name. */
export function withRemovals(before: unknown, after: Tree, path: Path = []): Tree {
  if (!isRecord(before)) return after;
  const reshapes = (key: string) => DISCRIMINATORS.includes([...path, key].join('.')) && before[key] !== after[key];
  if (Object.keys(after).some(reshapes)) return after;
  return Object.fromEntries([
    ...Object.keys(before)
      .filter((key) => !Object.hasOwn(after, key))
      .map((key) => [key, null]),
    ...Object.entries(after).map(([key, value]) => [
      key,
      isRecord(value) ? withRemovals(valueAt(before, [key]), value, [...path, key]) : value,
    ]),
  ]);
}
