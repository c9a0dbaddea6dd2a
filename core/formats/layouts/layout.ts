// A layout picks the title, text and fields of a default chat message for one sender's payloads.
import { type Value, valueAt } from '../../payloads/value.ts';

/** The first of these dotted paths that holds a text, a number or a boolean. */
export type Read = (...paths: string[]) => string | undefined;

export interface Picked {
  /** Without one, the message is titled with the event's type. */
  title?: string;
  text?: string;
  /** By label. Those without a value are left out. */
  fields: Record<string, string | undefined>;
  /** For an event that the layout does not know: the path of an object to pick further fields from. */
  moreFrom?: string;
}

export interface Layout {
  /** By shape and not by headers, so that a record which a flow has reshaped is no longer taken for the sender's. */
  matches(payload: Value): boolean;
  pick(read: Read, payload: Value): Picked;
}

export const at = (payload: Value, path: string) => valueAt(payload, path.split('.'));

export const has =
  (...paths: string[]) =>
  (payload: Value) =>
    paths.every((path) => at(payload, path) !== undefined);

export const under =
  (read: Read, parent: string): Read =>
  (...paths) =>
    read(...paths.map((path) => `${parent}.${path}`));

export const joined = (separator: string, ...parts: (string | undefined)[]) =>
  parts.filter(Boolean).join(separator) || undefined;

export const prefixed = (prefix: string, text: string | undefined) => text && prefix + text;

const LINES_SHOWN = 10;

/** One line for each of the first items of a list. */
export function linesOf(read: Read, payload: Value, path: string, line: (item: Read) => string | undefined) {
  const list = at(payload, path);
  if (!Array.isArray(list)) return undefined;
  const lines = list.slice(0, LINES_SHOWN).map((_, index) => line(under(read, `${path}.${index}`)));
  const more = list.length - lines.length;
  return joined('\n', ...lines, more > 0 ? `and ${more} more` : undefined);
}
