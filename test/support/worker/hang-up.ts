// A sender that hangs up. workerd lets its request run on. Cloudflare cancels all that is not under `waitUntil`.
import { currentInvocation } from './invocation.ts';
import { sleep } from './state.ts';

const SENDER_WAITS_MS = 200;

/** The sender gets its whole body out, waits a moment, and leaves. Answers 499 at that point. */
export async function hangUp(request: Request, context, handle: (request: Request, context) => Promise<Response>) {
  const chunks = [await request.bytes()];
  let [left, keptAlive] = [false, false];
  const pull = (controller) => {
    if (left) controller.error(new Error('The client disconnected.'));
    else if (chunks.length > 0) controller.enqueue(chunks.pop());
    else controller.close();
  };
  const body = new ReadableStream({ pull }, { highWaterMark: 0 });
  const waitUntil = (promise) => {
    keptAlive = true;
    context.waitUntil(promise);
  };
  void handle(new Request(request, { method: 'POST', body }), { waitUntil });
  await sleep(SENDER_WAITS_MS);
  left = true;
  currentInvocation().cancelled = !keptAlive;
  return new Response(null, { status: 499 });
}
