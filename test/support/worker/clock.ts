import { sleep, state } from './state.ts';

const POLL_MS = 20;
const realNow = Date.now;
let deadlines: number[] = [];

Date.now = () => realNow() + state.offsetMs;

// One request may not abort another's signal, so each signal watches the clock from its own request.
AbortSignal.timeout = (ms: number) => {
  const controller = new AbortController();
  const deadline = Date.now() + ms;
  deadlines.push(deadline);
  const check = () => {
    if (Date.now() < deadline) setTimeout(check, Math.min(POLL_MS, deadline - Date.now()));
    else controller.abort(new DOMException('The operation was aborted due to timeout', 'TimeoutError'));
  };
  setTimeout(check, 0);
  return controller.signal;
};

/** Resolves once every signal whose time has come has seen that. */
export async function timeoutsFired() {
  const pending = deadlines.filter((deadline) => deadline > Date.now());
  const hasPassed = pending.length < deadlines.length;
  deadlines = pending;
  if (hasPassed) await sleep(POLL_MS + 5);
}
