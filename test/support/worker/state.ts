// Locally the Worker and its ledgers share one isolate, so module state reaches them all.
import { env } from 'cloudflare:workers';

export interface KnownLedger {
  id: string;
  name?: string;
  /** By the moved clock. */
  alarmAt?: number;
}

const carried: { offsetMs: number; ledgers: KnownLedger[] } = JSON.parse(env.HARNESS);

export const state = {
  offsetMs: carried.offsetMs,
  ledgers: new Map(carried.ledgers.map((ledger) => [ledger.id, ledger])),
  ledgerBytes: null as number | null,
};

export const sleep = (ms: number) => new Promise((wake) => setTimeout(wake, ms));
