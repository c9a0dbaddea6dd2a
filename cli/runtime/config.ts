import { readFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import { packagePath } from '../package-path.ts';

/** The parts of wrangler.toml that have a meaning on one machine. */
interface WranglerConfig {
  name: string;
  main: string;
  compatibility_date: string;
  compatibility_flags: string[];
  assets: { binding: string; directory: string };
  triggers: { crons: string[] };
  durable_objects: { bindings: { name: string; class_name: string }[] };
  d1_databases: { binding: string; database_name: string; migrations_dir?: string }[];
  r2_buckets: { binding: string; bucket_name: string }[];
  queues: {
    producers: { binding: string; queue: string }[];
    consumers: { queue: string; max_batch_size: number; max_batch_timeout: number; max_retries: number }[];
  };
}

// Wrangler's own reader takes half a second to load, and mixes in whatever .env file it finds.
export const config = parse(readFileSync(packagePath('wrangler.toml'), 'utf8')) as unknown as WranglerConfig;

const table = <Row, Value>(rows: Row[], entry: (row: Row) => [string, Value]) => Object.fromEntries(rows.map(entry));

/** The same, as Miniflare's options for a Worker. */
export const workerOptions = {
  name: config.name,
  compatibilityDate: config.compatibility_date,
  compatibilityFlags: config.compatibility_flags,
  durableObjects: table(config.durable_objects.bindings, (row) => [
    row.name,
    { className: row.class_name, useSQLite: true },
  ]),
  d1Databases: table(config.d1_databases, (row) => [row.binding, row.database_name]),
  r2Buckets: table(config.r2_buckets, (row) => [row.binding, row.bucket_name]),
  queueProducers: table(config.queues.producers, (row) => [row.binding, row.queue]),
  queueConsumers: table(config.queues.consumers, (row) => [
    row.queue,
    { maxBatchSize: row.max_batch_size, maxBatchTimeout: row.max_batch_timeout, maxRetries: row.max_retries },
  ]),
};

/** Miniflare's own port takes control headers, so it stays on loopback. Unless `cf` is false, it calls Cloudflare. */
export const sharedOptions = (dataDir: string) => ({
  host: '127.0.0.1',
  port: 0,
  cf: false,
  defaultPersistRoot: dataDir,
});
