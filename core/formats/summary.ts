// What a chat message says about a payload when its owner has written no template.
import { messageLimits } from '../limits.ts';
import { type Value, isObject, textOf, valueAt } from '../payloads/value.ts';
import { readRecord } from '../templates/record.ts';
import type { Scope } from '../templates/scope.ts';
import { layouts } from './layouts/index.ts';
import { at, type Picked, type Read } from './layouts/layout.ts';

interface Summary {
  title: string | undefined;
  text: string;
  fields: { name: string; value: string }[];
}

interface Leaf {
  path: string[];
  value: string;
}

const VALUES_READ = 1000;
const MEMBERS_READ = 150;
const DEPTH_READ = 4;
const FIELD_CHARACTERS = 200;

// In order of preference.
const TITLE_KEYS = ['title', 'subject', 'summary', 'headline', 'alertname', 'topic'];
const TEXT_KEYS = ['message', 'text', 'body', 'description', 'content', 'msg', 'details', 'error'];
const TELLING_KEY = /^(?:action|status|state|level|name|email|amount|total|total_price|currency|html_url|url|id)$/;
/** Where senders wrap what an event is about. The envelope's own values come last. */
const ENVELOPED = /^(?:data|payload|event|object)$/;
const DULL_KEY = /_url$|^node_id$/;
/** A channel has more readers than the dashboard, so what looks like a credential is shown only by a template. */
const SECRET_KEY =
  /token|secret|passw|passcode|pwd|^otp$|signature|authorization|credential|cookie|(?:api|private|access).?key|client.?state|(?:response|start)_url|cvc|cvv|card.?number/i;

const keyOf = (leaf: Leaf) => leaf.path.at(-1)!.toLowerCase();
const parentOf = (leaf: Leaf) => leaf.path.slice(0, -1).join('.');
const scalarText = (value: Value) => (typeof value === 'boolean' ? String(value) : textOf(value));

export function summarise(scope: Scope): Summary {
  const { payload, headers } = scope;
  const only = (text: string) => ({ title: undefined, text, fields: [] });
  const parsed = readRecord(scope);
  if (!parsed.ok) {
    const size = `${payload.bytes.length.toLocaleString('en')} bytes of ${headers['content-type'] ?? 'unknown type'}`;
    return only(`${size}. ${parsed.reason}`);
  }
  const { value } = parsed;
  if (Array.isArray(value) && isObject(value[0])) {
    const first = summariseObject(value[0]);
    const count = value.length > 1 ? `The first of ${value.length.toLocaleString('en')} items.` : '';
    return { ...first, text: `${count}\n${first.text}`.trim() };
  }
  const text = inlineText(value);
  const summary = text === undefined ? (summariseByLayout(value) ?? summariseObject(value)) : only(text);
  return summary.title || /\S/.test(summary.text) || summary.fields.length > 0
    ? summary
    : only('The payload has nothing to show.');
}

function summariseByLayout(payload: Value): Summary | undefined {
  const layout = layouts.find((each) => each.matches(payload));
  if (!layout) return undefined;
  const read: Read = (...paths) =>
    paths.map((path) => inlineText(at(payload, path) ?? null)).find((text) => text && /\S/.test(text));
  const picked = layout.pick(read, payload);
  return { title: picked.title, text: picked.text ?? '', fields: fieldsOf(picked, payload) };
}

function fieldsOf({ title, text, fields, moreFrom }: Picked, payload: Value): Summary['fields'] {
  const known = Object.entries(fields).flatMap(([name, value]) => (value ? { name, value } : []));
  const shown = [title, text, ...known.map(({ value }) => value)];
  const more = moreFrom ? leavesOf(at(payload, moreFrom) ?? null) : [];
  const room = messageLimits.fields - known.length;
  return [
    ...known,
    ...chooseFields(
      more.filter(({ value }) => !shown.includes(value)),
      room,
    ),
  ].slice(0, messageLimits.fields);
}

function summariseObject(value: Value): Summary {
  const leaves = leavesOf(value);
  const pick = (keys: string[], among: Leaf[]) => keys.flatMap((key) => among.filter((leaf) => keyOf(leaf) === key))[0];
  const under = (parent: string) => leaves.filter((leaf) => parentOf(leaf) === parent);

  // An item of a list, such as one product of an order, does not name the whole.
  const title =
    pick(TITLE_KEYS, under('')) ??
    pick(
      TITLE_KEYS,
      leaves.filter((leaf) => leaf.path.length <= 3 && !leaf.path.includes('0')),
    );
  // Deeper down, a "description" is usually about something else, such as the repository that was pushed to.
  const text =
    pick(TEXT_KEYS, under('')) ??
    pick(TEXT_KEYS, under('comment')) ??
    pick(TEXT_KEYS, title ? under(parentOf(title)) : []) ??
    pick(
      ['message', 'text'],
      leaves.filter((leaf) => leaf.path.length === 2),
    );

  const rest = leaves.filter((leaf) => leaf !== title && leaf !== text);
  return { title: title?.value, text: text?.value ?? '', fields: chooseFields(rest, messageLimits.fields) };
}

function chooseFields(leaves: Leaf[], count: number): Summary['fields'] {
  const isContent = ({ path }: Leaf) => path.length > 1 && ENVELOPED.test(path[0]!);
  const ordered = [...leaves.filter(isContent), ...leaves.filter((leaf) => !isContent(leaf))];
  const telling = ordered.filter(
    (leaf) => TELLING_KEY.test(keyOf(leaf)) && ordered.find((other) => keyOf(other) === keyOf(leaf)) === leaf,
  );
  const short = ordered.filter((leaf) => leaf.value.length <= FIELD_CHARACTERS && !DULL_KEY.test(keyOf(leaf)));
  const shown = new Set([...new Set([...telling, ...short, ...ordered])].slice(0, Math.max(0, count)));
  return ordered.filter((leaf) => shown.has(leaf)).map((leaf) => ({ name: leaf.path.join('.'), value: leaf.value }));
}

/** A scalar, or a list of them, as one text. */
function inlineText(value: Value): string | undefined {
  if (!Array.isArray(value)) return scalarText(value);
  const items = value.slice(0, MEMBERS_READ).map(scalarText);
  if (items.includes(undefined)) return undefined;
  return items.join(', ') + (value.length > items.length ? ', …' : '');
}

/** Shallowest first. A list of objects is represented by its first. */
function leavesOf(root: Value): Leaf[] {
  const leaves: Leaf[] = [];
  const queue = [{ path: [] as string[], value: root }];
  for (const { path, value } of queue) {
    const text = inlineText(value);
    if (text !== undefined) {
      if (/\S/.test(text)) leaves.push({ path, value: text });
    } else if (path.length < DEPTH_READ && queue.length < VALUES_READ) {
      const keys = isObject(value) ? Object.keys(value).slice(0, MEMBERS_READ) : ['0'];
      for (const key of keys.filter((name) => name.length <= FIELD_CHARACTERS && !SECRET_KEY.test(name))) {
        queue.push({ path: [...path, key], value: valueAt(value, [key]) ?? null });
      }
    }
  }
  return leaves;
}
