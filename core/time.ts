let lastSecond = { startsAt: NaN, text: '' };

/** `toISOString` is slow enough to show in the rate of events, whose times mostly share their second. */
export function isoTime(ms: number): string {
  const startsAt = Math.floor(ms / 1000) * 1000;
  if (startsAt !== lastSecond.startsAt) lastSecond = { startsAt, text: new Date(startsAt).toISOString().slice(0, -4) };
  return `${lastSecond.text}${String(Math.floor(ms - startsAt)).padStart(3, '0')}Z`;
}

export const isoTimeOrNull = (ms: number | null | undefined) => (typeof ms === 'number' ? isoTime(ms) : null);
