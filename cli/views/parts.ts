import { pipeline } from 'node:stream/promises';
import { KiB, MiB } from '../../core/units.ts';
import { type Colour, note, printLines, styled } from '../output.ts';

const COLOURS: Record<string, Colour> = {
  ...Object.fromEntries(
    ['delivered', 'succeeded', 'accepted', 'healthy', 'done', 'released', 'passes', 'active'].map((word) => [
      word,
      'green',
    ]),
  ),
  ...Object.fromEntries(
    ['pending', 'waiting', 'retried', 'timed_out', 'rejected', 'warning', 'running', 'degraded', 'paused'].map(
      (word) => [word, 'yellow'],
    ),
  ),
  ...Object.fromEntries(
    ['failed', 'error', 'signature_invalid', 'refused', 'down', 'invalid'].map((word) => [word, 'red']),
  ),
};

export const statusPart = (status: string) => styled(COLOURS[status] ?? 'dim', status);

/** Local time, as in 2030-01-31 12:00:00. */
export const timePart = (iso: string | null) => iso && new Date(iso).toLocaleString('sv-SE');

export function sizePart(bytes: number | null) {
  if (bytes === null) return null;
  if (bytes < KiB) return `${bytes} B`;
  return bytes < MiB ? `${+(bytes / KiB).toFixed(1)} KiB` : `${+(bytes / MiB).toFixed(1)} MiB`;
}

export const counted = (count: number, one: string, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

/** A list that is as long as its limit may have been cut by it. */
export function noteLimit(items: unknown[], limit: number) {
  if (items.length >= limit) note(styled('dim', `The newest ${limit}. --limit fetches more.`));
}

/** The exact bytes for a pipe or a file, and harmless text for a terminal. */
export async function printBody(response: Response) {
  if (process.stdout.isTTY) printLines(await response.text());
  else if (response.body) await pipeline(response.body, process.stdout, { end: false });
}
