import type { LedgerSettings, Tombstone } from '../../core/ledger-settings.ts';
import type { Stale } from '../protocol.ts';
import { type Database, stateSlot } from './database.ts';

export const settingsSlot = stateSlot<LedgerSettings | Tombstone | null>('settings', null);

export function liveSettings(db: Database): LedgerSettings | null {
  const settings = settingsSlot.get(db);
  return settings && !('deleted' in settings) ? settings : null;
}

/** For modules that only run on a live ledger. */
export function settingsOf(db: Database): LedgerSettings {
  const settings = liveSettings(db);
  if (!settings) throw new Error('The ledger has no settings.');
  return settings;
}

/** The answer to what the Worker has decided under other settings than these, if it has. */
export function staleAt(db: Database, version: number): Stale | undefined {
  const settings = liveSettings(db);
  return settings?.version === version ? undefined : { status: 'stale', settings };
}

export const destinationOf = (db: Database, id: string) =>
  settingsOf(db).destinations.find((destination) => destination.id === id);
