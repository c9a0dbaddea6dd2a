import { SECOND_MS } from '../core/units.ts';
import { harmless, note } from './output.ts';

const LOG_INTERVAL_MS = 10 * SECOND_MS;

/** One line that is rewritten at a terminal. In a log, a new line now and then. */
export function startProgress() {
  const inPlace = process.stderr.isTTY && process.env.TERM !== 'dumb';
  let loggedAt = Date.now();
  return {
    update(text: string) {
      if (inPlace) process.stderr.write(`\r${harmless(text)}\x1b[K`);
      else if (Date.now() - loggedAt >= LOG_INTERVAL_MS) {
        loggedAt = Date.now();
        note(text);
      }
    },
    clear() {
      if (inPlace) process.stderr.write('\r\x1b[K');
    },
  };
}
