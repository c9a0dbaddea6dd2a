import type { Journal } from '../../core/runs/journal.ts';
import type { Walk } from '../../core/runs/walk.ts';
import type { Scope } from '../../core/templates/scope.ts';
import type { StoredEvent } from '../../durable-objects/protocol.ts';
import type { Env } from '../env.ts';
import type { OpenSettings } from '../settings/cache.ts';

/** A run in the hands of a runner. */
export interface Running {
  env: Env;
  /** Replaced whenever the ledger tells of newer ones. */
  settings: OpenSettings;
  runId: string;
  event: StoredEvent;
  scope: Scope;
  journal: Journal;
  walk: Walk;
}

/** How much longer an invocation may go on taking jobs and steps. Its connections share it. */
export interface TimeSlice {
  /** A step with an effect counts as a job. */
  jobsLeft: number;
  /** No job is taken after this. */
  endsAt: number;
  /** Every job must be over by then. */
  finishBy: number;
  /** Its time beyond `waitUntil` lasts only while a sync caller waits. */
  holdsCaller?: boolean;
}
