import { createHmac, randomUUID } from 'node:crypto';
import { Agent, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

export const SECRET = 'a made-up secret';
/** Events take turns among so many values of `payload.key`. */
export const ORDERING_KEYS = 50;
const BODY_BYTES = 1024;
const PATIENCE_MS = 60_000;

const sharedAgent = new Agent({ keepAlive: true });
let eventCount = 0;

export interface Sent {
  id: string;
  sentAt: number;
  answerMs: number;
}

/** The id leads the body, so that the target need not parse it. */
export const idIn = (body: string) => body.slice('{"id":"'.length, body.indexOf('",'));

/** Gives the status of the answer. */
export function post(url: string, headers: Record<string, string>, body: string | Buffer, agent = sharedAgent) {
  return new Promise<number>((resolve, reject) => {
    const outgoing = request(url, { method: 'POST', agent, headers, timeout: PATIENCE_MS }, (response) => {
      response.resume().on('end', () => resolve(response.statusCode!));
    });
    outgoing.on('timeout', () => outgoing.destroy(new Error('An event got no answer.')));
    outgoing.on('error', (error: NodeJS.ErrnoException) => {
      // workerd closes a connection on which it has read nothing for 5 s, also when it was too busy to look.
      if (outgoing.reusedSocket && error.code === 'ECONNRESET') resolve(post(url, headers, body, agent));
      else reject(error);
    });
    outgoing.end(body);
  });
}

/** A new event, signed as GitHub would. */
export function newEvent(bytes = BODY_BYTES) {
  const id = randomUUID();
  const body = `${`{"id":"${id}","key":${eventCount++ % ORDERING_KEYS},"text":"`.padEnd(bytes - 2, 'x')}"}`;
  const headers = {
    'content-type': 'application/json',
    'x-github-event': 'push',
    'x-github-delivery': id,
    'x-hub-signature-256': `sha256=${createHmac('sha256', SECRET).update(body).digest('hex')}`,
  };
  return { id, headers, body };
}

/** An event whose body is not the one that was signed. */
export function newForgery() {
  const event = newEvent();
  return { ...event, body: `${event.body} ` };
}

/** Any answer but 200 ends the benchmark. */
export async function send(url: string): Promise<Sent> {
  const { id, headers, body } = newEvent();
  const sentAt = performance.now();
  const status = await post(url, headers, body);
  if (status !== 200) throw new Error(`An event was answered with ${status}.`);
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
