// Sends each change under an Idempotency-Key, so that a lost reply or a second click never makes it twice.
import { IN_PROGRESS_DELAY_SECONDS, LOST_REPLY_DELAYS_MS, REPLAYED_HEADER } from '~core/api/idempotency.ts';
import { SECOND_MS } from '~core/units.ts';
import { toast } from '~/ui/toast.tsx';
import { ApiError, type ApiRequest, send } from './send.ts';

interface Write {
  request: ApiRequest;
  key: string;
  /** Set while the request is under way. */
  reply?: Promise<Response>;
}

/** Writes that are under way, or that ended without a sure answer. Sending one again reuses its key. */
const unanswered = new Set<Write>();

/** Browsers offer `crypto.randomUUID` only over https or on localhost. */
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

const isRefusal = (error: unknown) => error instanceof ApiError && error.status >= 400 && error.status < 500;

async function sendUntilAnswered({ request, key }: Write) {
  const delays = [...LOST_REPLY_DELAYS_MS];
  for (;;) {
    try {
      return await send(request, { key });
    } catch (error) {
      const code = error instanceof ApiError && error.code;
      const isRunning = code === 'request_in_progress';
      const delay = isRunning ? IN_PROGRESS_DELAY_SECONDS * SECOND_MS : code === 'unreachable' && delays.shift();
      if (!delay) throw error;
      await sleep(delay);
    }
  }
}

/** Calls made at the same time share one request. */
async function perform(write: Write) {
  unanswered.add(write);
  try {
    const response = await (write.reply ??= sendUntilAnswered(write));
    unanswered.delete(write);
    return response.clone();
  } catch (error) {
    if (isRefusal(error)) unanswered.delete(write);
    throw error;
  } finally {
    delete write.reply;
  }
}

/** Once something has been changed back or deleted, an earlier request that is sent again is meant anew. */
function forgetOverridden({ method, path, revision }: ApiRequest) {
  for (const write of unanswered) {
    const replacesIt = method === 'PATCH' && write.request.path === path && revision === undefined;
    if (replacesIt || method === 'DELETE') unanswered.delete(write);
  }
}

/** After a 412: the revision that the reader's own unanswered save made, if that save is the cause. */
async function ownRevisionAfter({ path, revision }: ApiRequest) {
  const saves = [...unanswered].filter(({ request }) => request.path === path && request.revision === revision);
  for (const save of saves) {
    // Its revision is out of date, so it can be answered from the stored reply but not carried out.
    const response = await perform(save).catch((error: unknown) => (isRefusal(error) ? null : Promise.reject(error)));
    const saved: { revision?: number; version?: number } | undefined = await response?.json();
    if (saved) return saved.revision ?? saved.version;
  }
  return undefined;
}

export async function sendWrite(request: ApiRequest): Promise<Response> {
  const earlier = [...unanswered].find((write) => JSON.stringify(write.request) === JSON.stringify(request));
  if (!earlier) forgetOverridden(request);
  const isSentAgain = earlier && !earlier.reply && request.revision === undefined;
  try {
    const response = await perform(earlier ?? { request, key: newKey() });
    if (isSentAgain && response.headers.has(REPLAYED_HEADER)) {
      toast('Your first try had gone through, so nothing was done twice.');
    }
    return response;
  } catch (error) {
    const revision = error instanceof ApiError && error.status === 412 ? await ownRevisionAfter(request) : undefined;
    if (revision === undefined) throw error;
    return sendWrite({ ...request, revision });
  }
}
