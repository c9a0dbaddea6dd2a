const TIME = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d)(?::(\d\d)(?:\.(\d+))?)?\s*(?:Z|UTC|([+-]\d\d)(?::?(\d\d))?)?)?$/i;

/** `Date` alone would read 30 February as a day in March. */
export function isDate(text: string) {
  const ms = Date.parse(`${text}T00:00:00Z`);
  return /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(ms) && new Date(ms).toISOString().startsWith(text);
}

/** ISO 8601 in UTC, with every digit of the fraction and at least three. A time without an offset is taken as UTC. */
export function utcTime(text: string): string | undefined {
  const [, date = '', minutes = '00:00', seconds = '00', fraction = '', hoursAhead = '+00', minutesAhead = '00'] =
    TIME.exec(text) ?? [];
  const ms = Date.parse(`${date}T${minutes}:${seconds}${hoursAhead}:${minutesAhead}`);
  if (!isDate(date) || Number.isNaN(ms)) return undefined;
  return new Date(ms).toISOString().replace(/000Z$/, `${fraction.padEnd(3, '0')}Z`);
}
