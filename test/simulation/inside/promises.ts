export const promises = {
  stored: 'Accepted means stored',
  outcome: 'Every accepted event reaches a true outcome',
  bytes: 'Bytes stay bytes',
  repeats: 'A repeat is dropped, and a different event never is',
  rateLimit: 'The rate limit is exact',
  order: 'Events of one key go one at a time, in order',
  pacing: "A destination's pace and pause hold",
  leases: 'A job has one runner at a time',
  attempts: 'Attempts are numbered without gaps, and record what happened',
  isolation: 'One bad destination holds up no other',
  alarm: 'No work waits without an alarm',
  settings: 'The highest version of the settings holds',
  runs: 'A run keeps what it saved, and holds deliveries until its verdict',
  log: 'The log converges on the ledger',
  counts: 'Counts are exact',
  secrets: 'Secrets do not come out',
  removal: 'What is erased, expired or deleted goes, and nothing else',
  errors: 'The ledger throws only what it was dealt',
};

export type PromiseName = keyof typeof promises;

export class Broken extends Error {
  constructor(
    readonly promise: PromiseName,
    detail: string,
  ) {
    super(detail);
  }
}

export function must(holds: unknown, promise: PromiseName, detail: string, ...facts: unknown[]): asserts holds {
  if (!holds) throw new Broken(promise, `${detail} ${facts.map((fact) => JSON.stringify(fact)).join(' ')}`);
}

/** Every sealed value in the simulation holds this. */
export const SECRET = 'sealed-marker';

export const mustHoldNoSecret = (value: unknown, where: string) =>
  must(!JSON.stringify(value ?? null).includes(SECRET), 'secrets', `A sealed value is in ${where}.`);
