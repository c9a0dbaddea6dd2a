// What is under way, so that a test can wait for it instead of sleeping.
import { sleep, state } from './state.ts';

const PATIENCE_MS = 30_000;

export const outstanding = { requests: 0, waitUntil: 0, messages: 0, runners: 0 };

export async function counted<T>(kind: keyof typeof outstanding, work: () => T | Promise<T>): Promise<T> {
  outstanding[kind]++;
  try {
    return await work();
  } finally {
    outstanding[kind]--;
  }
}

export function countWaitUntil<Context extends { waitUntil(promise: Promise<unknown>): void }>(context: Context) {
  const waitUntil = context.waitUntil.bind(context);
  context.waitUntil = (promise) => waitUntil(counted('waitUntil', () => promise));
  return context;
}

export const alarmsDueBy = (time: number) =>
  [...state.ledgers.values()].filter(({ alarmAt }) => alarmAt !== undefined && alarmAt <= time).length;

export async function untilNone(count: () => Record<string, number>) {
  const deadline = performance.now() + PATIENCE_MS;
  while (Object.values(count()).some((number) => number > 0)) {
    if (performance.now() > deadline) throw new Error(`Still outstanding: ${JSON.stringify(count())}`);
    await sleep(3);
  }
}
