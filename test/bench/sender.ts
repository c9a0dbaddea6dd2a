import { createHmac, randomUUID } from 'node:crypto';
import { Agent, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

export const SECRET = 'a made-up secret';
const BODY_BYTES = 1024;
const PATIENCE_MS = 60_000;

const agent = new Agent({ keepAlive: true });

export interface Sent {
  id: string;
  sentAt: number;
  answerMs: number;
}

/** The id leads the body, so that the target need not parse it. */
export const idIn = (body: string) => body.slice('{"id":"'.length, body.indexOf('",'));

/** Any answer but 200 ends the benchmark. */
function post(url: string, headers: Record<string, string>, body: string) {
  return new Promise<void>((resolve, reject) => {
    const outgoing = request(url, { method: 'POST', agent, headers, timeout: PATIENCE_MS }, (response) => {
      if (response.statusCode !== 200) reject(new Error(`An event was answered with ${response.statusCode}.`));
      response.resume().on('end', resolve);
    });
    outgoing.on('timeout', () => outgoing.destroy(new Error('An event got no answer.')));
    outgoing.on('error', (error: NodeJS.ErrnoException) => {
      // workerd closes a connection on which it has read nothing for 5 s, also when it was too busy to look.
      if (outgoing.reusedSocket && error.code === 'ECONNRESET') resolve(post(url, headers, body));
      else reject(error);
    });
    outgoing.end(body);
  });
}

/** A new event, signed as GitHub would. */
export function newEvent(bytes = BODY_BYTES) {
  const id = randomUUID();
  const body = `${`{"id":"${id}","text":"`.padEnd(bytes - 2, 'x')}"}`;
  const headers = {
    'content-type': 'application/json',
    'x-github-event': 'push',
    'x-github-delivery': id,
    'x-hub-signature-256': `sha256=${createHmac('sha256', SECRET).update(body).digest('hex')}`,
  };
  return { id, headers, body };
}

export async function send(url: string): Promise<Sent> {
  const { id, headers, body } = newEvent();
  const sentAt = performance.now();
  await post(url, headers, body);
  return { id, sentAt, answerMs: performance.now() - sentAt };
}

/** Each connection sends its next event as soon as the last is answered. Several URLs take turns. */
export async function sendMany(to: string | string[], count: number, connections: number) {
  const urls = [to].flat();
  const sent: Sent[] = [];
  let left = count;
  const connection = async () => {
    while (left-- > 0) sent.push(await send(urls[left % urls.length]));
  };
  await Promise.all(Array.from({ length: connections }, connection));
  return sent;
}

/** Keeps to its timetable however slow the answers are, so that a stall shows in every event that it holds up. */
export function sendPaced(url: string, count: number, perSecond: number) {
  return Promise.all(
    Array.from({ length: count }, (_, index) => sleep((index * 1000) / perSecond).then(() => send(url))),
  );
}
