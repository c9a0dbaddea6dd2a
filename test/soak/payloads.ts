// What the soak sends: made-up events, or GitHub payloads that are kept outside the project.
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { newEvent, SECRET } from '../bench/sender.ts';
import { githubHeaders } from '../support/scenario.ts';

function jsonFilesAt(path: string) {
  if (!statSync(path).isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: 'utf8' });
  return names.filter((name) => name.endsWith('.json')).map((name) => join(path, name));
}

/** A file holds one payload, or a list of `{ name, examples }` as in the package `@octokit/webhooks-examples`. */
function payloadsIn(file: string): { type: string; text: string }[] {
  const text = readFileSync(file, 'utf8').trim();
  const json = JSON.parse(text);
  if (!Array.isArray(json)) return [{ type: 'push', text }];
  return json.flatMap(({ name, examples }) => examples.map((each) => ({ type: name, text: JSON.stringify(each) })));
}

/** Gives a function that makes the next signed event. No two events have the same body. */
export function eventMaker(path: string | undefined) {
  if (!path) return async () => newEvent();
  const payloads = jsonFilesAt(path).flatMap(payloadsIn);
  if (payloads.length === 0) throw new Error(`SOAK_PAYLOADS names ${path}, which holds no JSON payload.`);
  let made = 0;
  return async () => {
    const { type, text } = payloads[made++ % payloads.length];
    const id = randomUUID();
    const body = text.replace(/^\{(\s*\})?/, (_, empty) => `{"soakId":"${id}"${empty ?? ','}`);
    return { id, body, headers: { ...(await githubHeaders(SECRET, body, id)), 'x-github-event': type } };
  };
}
