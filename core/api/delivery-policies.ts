import { z } from 'zod';
import { deliveryLimits, textLimits } from '../limits.ts';

const retryOnEntry = z.union([z.int().min(300).max(599), z.enum(['3xx', '4xx', '5xx', 'no-answer'])], {
  error: 'must be a status from 300 to 599, "3xx", "4xx", "5xx" or "no-answer"',
});

export const retrySchema = z
  .strictObject({
    maxRetries: z.int().min(0).max(deliveryLimits.retries).default(20).describe('Attempts after the first.'),
    strategy: z
      .enum(['linear', 'exponential', 'exponential-capped'])
      .default('exponential-capped')
      .describe('`linear` always waits the first delay; `exponential-capped` stops growing at 30 minutes.'),
    delaySeconds: z.number().min(1).max(deliveryLimits.delaySeconds).default(5).describe('The first delay.'),
    factor: z.number().min(1).max(deliveryLimits.backoffFactor).default(2).describe('How much each delay grows.'),
    jitter: z.number().min(0).max(1).default(0.1).describe('The largest share by which chance lengthens a delay.'),
    maxTotalSeconds: z
      .number()
      .min(1)
      .nullable()
      .default(null)
      .describe('No retry is planned later than this after the first attempt.'),
    retryOn: z
      .array(retryOnEntry)
      .min(1, 'must name something to retry; use null for every failure, or maxRetries 0 for none')
      .max(deliveryLimits.retryOnEntries)
      .nullable()
      .default(null)
      .describe('The failures to retry. Null means all of them.'),
  })
  .meta({ id: 'RetryPolicy' });

export type RetryPolicy = z.output<typeof retrySchema>;

export const circuitSchema = z
  .strictObject({
    enabled: z.boolean().default(true),
    failureThreshold: z
      .int()
      .min(1)
      .max(deliveryLimits.failuresInARow)
      .default(5)
      .describe('Failures in a row that open the circuit.'),
    cooldownSeconds: z
      .number()
      .min(1)
      .max(deliveryLimits.cooldownSeconds)
      .default(30)
      .describe('How long it stays open.'),
    halfOpenAttempts: z
      .int()
      .min(1)
      .max(deliveryLimits.halfOpenAttempts)
      .default(3)
      .describe('Attempts at a time while it is half open.'),
  })
  .meta({ id: 'CircuitPolicy' });

export const healthThresholdsSchema = z
  .strictObject({
    degradedAfter: z.int().min(1).max(deliveryLimits.failuresInARow).default(2).describe('Failures in a row.'),
    downAfter: z.int().min(1).max(deliveryLimits.failuresInARow).default(4).describe('Failures in a row.'),
  })
  .meta({ id: 'HealthThresholds' });

export const recoverySchema = z
  .strictObject({
    enabled: z.boolean().default(true).describe('Probe the target while it is down.'),
    intervalSeconds: z.number().min(1).max(deliveryLimits.probeIntervalSeconds).default(60),
    healthUrl: z
      .string()
      .trim()
      .min(1)
      .max(textLimits.url)
      .nullable()
      .default(null)
      .describe('Probed with a GET in place of a delivery.'),
    redeliver: z.boolean().default(true).describe('On recovery, redeliver once what failed during the outage.'),
  })
  .meta({ id: 'RecoveryPolicy' });

export interface OutagePolicy {
  circuit: z.output<typeof circuitSchema>;
  healthThresholds: z.output<typeof healthThresholdsSchema>;
  recovery: z.output<typeof recoverySchema>;
}
