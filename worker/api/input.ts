import { isLosslessNumber, isSafeNumber } from 'lossless-json';
import { z } from 'zod';
import { validate } from '../../core/api/validate.ts';
import { toText } from '../../core/bytes.ts';
import { messageOf, Refusal } from '../../core/errors.ts';
import { settingsLimits } from '../../core/limits.ts';
import { isObject, parseJson, type Value } from '../../core/payloads/value.ts';
import { IncomingBody } from '../ingress/incoming-body.ts';
import type { Operation } from './operation.ts';

const NO_QUERY = z.strictObject({});
const ANY_OBJECT = z.record(z.string(), z.unknown(), { error: 'The body must be a JSON object' });

/** A number that a double cannot hold stays as its digits, which filters compare exactly. */
export function withPlainNumbers(value: Value): unknown {
  if (isLosslessNumber(value)) return isSafeNumber(value.value) ? Number(value.value) : value.value;
  if (Array.isArray(value)) return value.map(withPlainNumbers);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, withPlainNumbers(member)]));
}

/** Empty for an operation that takes no body. */
export async function readText({ body, patches, scope }: Operation, request: Request): Promise<string> {
  if (!body && !patches) return '';
  const limit = settingsLimits[scope === 'public' ? 'publicRequestBytes' : 'requestBytes'];
  const incoming = new IncomingBody(
    request,
    request.headers.get('authorization') ?? request.headers.get('cookie') ?? '',
  );
  const bytes = await incoming.upTo(limit).finally(() => incoming.finish());
  if (!bytes) throw new Refusal('payload_too_large', `The body is larger than ${limit} bytes.`);
  return toText(bytes);
}

/** JSON whatever the content type says, since `curl -d` calls it a form. */
function readJson(text: string): Value {
  try {
    return text.trim() === '' ? {} : parseJson(text);
  } catch (error) {
    // The parser's message may quote the text, and that may hold a secret.
    const cause = messageOf(error).replace(/, (\.\.\.)?".*/s, '');
    throw new Refusal('bad_request', `The body is not valid JSON: ${cause}`);
  }
}

export function readBody({ body, patches, keepsDigits }: Operation, text: string): unknown {
  if (!body && !patches) return undefined;
  const json = readJson(text);
  const input = keepsDigits ? json : withPlainNumbers(json);
  validate(ANY_OBJECT, input);
  return body ? validate(body, input) : input;
}

/** An empty parameter is one left out, and a repeated one is a list. */
export function readQuery({ query = NO_QUERY }: Operation, { searchParams }: URL) {
  const given = [...new Set(searchParams.keys())].map((name) => [
    name,
    searchParams.getAll(name).filter(Boolean).join(),
  ]);
  return validate(query, Object.fromEntries(given.filter(([, value]) => value)));
}
