import { KiB } from './units.ts';

export const listenLimits = {
  listenersPerWebhook: 20,
  /** Past this, an event's oldest reply goes. */
  repliesPerEvent: 10,
  replyBytes: 4 * KiB,
  heartbeatSeconds: 60,
  handlerTimeoutSeconds: 3600,
};
