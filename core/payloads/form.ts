import { Budget, LimitError } from './budget.ts';
import { CHARSETS_FIELD_BYTES, fieldReaders, legacyCharset, textReader } from './charset.ts';
import { readJson } from './json.ts';
import { type Value, type ValueObject, addMember, isObject } from './value.ts';

const AMPERSAND = 0x26;
const EQUALS = 0x3d;
const PERCENT = 0x25;
const PLUS = 0x2b;
const SPACE = 0x20;

/** A form can declare its charset in a field: browsers fill in `_charset_`, and PayPal sends `charset`. */
const CHARSET_FIELD = /(?:^|&)(?:_charset_|charset)=([\w-]{1,40})/i;
const CHARSETS_FIELD = new RegExp(`(?:^|&)charsets=[^&]{1,${CHARSETS_FIELD_BYTES}}`);

/** Works on bytes, because `URLSearchParams` knows only UTF-8 and cannot be stopped at a limit. */
export function readForm(
  bytes: Uint8Array,
  text: string,
  charset = legacyCharset(CHARSET_FIELD.exec(text)?.[1]),
): Value {
  const budget = new Budget();
  budget.addText(text);
  const read = textReader(charset);
  const readers = fieldReaders(new URLSearchParams(CHARSETS_FIELD.exec(text)?.[0]).get('charsets'));
  const fields: ValueObject = {};
  // A form sent from a file ends in a line break, which is no part of its last value.
  const body = bytes.subarray(0, bytes.findLastIndex((byte) => byte > SPACE) + 1);
  const scratch = new Uint8Array(body.length);
  const decode = (escaped: Uint8Array, reader = read) => {
    const decoded = reader(unescapeInto(scratch, escaped));
    budget.addText(decoded);
    return decoded;
  };
  for (let start = 0; start < body.length;) {
    const pair = upTo(AMPERSAND, body.subarray(start));
    start += pair.length + 1;
    budget.addValue();
    budget.addKey();
    if (pair.length === 0) continue;
    const name = upTo(EQUALS, pair);
    const key = decode(name);
    addMember(fields, key, decode(pair.subarray(name.length + 1), readers.get(key)));
  }
  return unwrapPayloadField(fields, budget);
}

function upTo(separator: number, bytes: Uint8Array): Uint8Array {
  const end = bytes.indexOf(separator);
  return end === -1 ? bytes : bytes.subarray(0, end);
}

const hexDigit = (byte = 0) => Number.parseInt(String.fromCharCode(byte), 16);

function unescapeInto(target: Uint8Array, bytes: Uint8Array): Uint8Array {
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at]!;
    const escaped = byte === PERCENT ? hexDigit(bytes[at + 1]) * 16 + hexDigit(bytes[at + 2]) : Number.NaN;
    if (Number.isNaN(escaped)) target[length++] = byte === PLUS ? SPACE : byte;
    else {
      target[length++] = escaped;
      at += 2;
    }
  }
  return target.subarray(0, length);
}

/** GitHub and Slack put their JSON in a field called `payload`. Other fields stay, where the JSON has no such key. */
export function unwrapPayloadField(fields: ValueObject, budget: Budget): Value {
  if (typeof fields.payload !== 'string' || !/^\s*[{[]/.test(fields.payload)) return fields;
  const { payload, ...others } = fields;
  let inner: Value;
  try {
    inner = readJson(payload, budget) as Value;
  } catch (error) {
    if (error instanceof LimitError) throw error;
    return fields;
  }
  if (Object.keys(others).length === 0) return inner;
  return isObject(inner) ? { ...others, ...inner } : fields;
}
