// Every limit that a user can meet. docs/limits.md lists them.
import { DAY_SECONDS, GB, KiB, MiB } from './units.ts';

export const ingressLimits = {
  defaultBodyBytes: 10 * MiB,
  maxBodyBytes: 25 * MiB,
  bodyReadSeconds: 60,
  /** How often an event may pass from one Postern delivery into another webhook. */
  hops: 5,
};

export const storageLimits = {
  inlineBodyBytes: 256 * KiB,
  /** From here on every new body goes to R2, and an alert is raised. */
  ledgerFillingBytes: 8 * GB,
  /** From here on calls get 503. The rest of the 10 GB is room to settle what was accepted. */
  ledgerFullBytes: 9.5 * GB,
  logFullBytes: 8 * GB,
};

export const deliveryLimits = {
  retries: 20,
  cappedDelaySeconds: 30 * 60,
  delaySeconds: 30 * DAY_SECONDS,
  retryAfterSeconds: DAY_SECONDS,
  timeoutSeconds: 120,
  replyBytes: 4 * KiB,
  waitOnDeadTargetDays: 30,
};

export const payloadLimits = {
  /** Of text, and of a gzip body once unpacked. The files in a multipart body do not count. */
  parsedBytes: 10 * MiB,
  depth: 100,
  values: 400_000,
  /** What text and values may take together, as core/payloads/budget.ts estimates it. */
  memoryBytes: 32 * MiB,
  multipartParts: 1000,
  gzipMembers: 1000,
};

export const messageLimits = {
  fields: 10,
  /** No chat service shows more of one inserted value. */
  valueCharacters: 4000,
};
