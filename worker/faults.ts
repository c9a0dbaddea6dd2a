import { messageOf, Refusal, unavailable } from '../core/errors.ts';

/** Drizzle's own message quotes the query's parameters, so only its cause is logged. */
export const loggable = (error: unknown) =>
  error instanceof Error && messageOf(error).startsWith('Failed query') ? error.cause : error;

/** An unexpected error is logged, and the caller learns only that it may try again. */
export function asRefusal(error: unknown, requestId: string): Refusal {
  if (error instanceof Refusal) return error;
  console.error(`Request ${requestId} failed.`, loggable(error));
  return unavailable('Postern could not complete this request. Try again shortly.');
}
