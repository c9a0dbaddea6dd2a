// Looks at the account, and gives the steps that bring it in line with the settings.
import { CliError } from '../errors.ts';
import { counted } from '../views/parts.ts';
import { type Account, CloudflareError } from './account.ts';
import { type Config, queueNames } from './config.ts';
import { findDatabaseId, pendingMigrations } from './databases.ts';
import type { Wrangler } from './wrangler.ts';

export interface Step {
  title: string;
  run(): Promise<unknown>;
}

const NO_BUCKET_CODES = [10006];
const R2_NOT_ENABLED_CODE = 10042;

async function bucketSteps(account: Account, wrangler: Wrangler, config: Config) {
  const steps: Step[] = [];
  for (const { bucket_name: name, jurisdiction } of config.r2_buckets ?? []) {
    const headers = jurisdiction ? { 'cf-r2-jurisdiction': jurisdiction } : undefined;
    const found = await account.ask(`/r2/buckets/${name}`, { headers, absent: NO_BUCKET_CODES }).catch((error) => {
      if (!(error instanceof CloudflareError && error.codes.includes(R2_NOT_ENABLED_CODE))) throw error;
      throw new CliError(
        'R2, which holds large bodies, is not enabled on this account. Enable it, and run this again:\n' +
          `https://dash.cloudflare.com/${account.id}/r2/overview`,
      );
    });
    const create = ['r2', 'bucket', 'create', name, ...(jurisdiction ? ['--jurisdiction', jurisdiction] : [])];
    if (!found) steps.push({ title: `Create the bucket ${name}`, run: () => wrangler.run(create) });
  }
  return steps;
}

/** A producer or a consumer. One that is not a Worker has neither name. */
interface Attached {
  script?: string;
  service?: string;
}

interface Queue {
  queue_name: string;
  producers?: Attached[];
  consumers?: Attached[];
}

export async function findQueue(account: Account, name: string) {
  const found = await account.ask<Queue[]>(`/queues?name=${encodeURIComponent(name)}`);
  return found?.find(({ queue_name }) => queue_name === name);
}

async function queueSteps(account: Account, wrangler: Wrangler, config: Config) {
  const steps: Step[] = [];
  for (const name of queueNames(config)) {
    if (await findQueue(account, name)) continue;
    steps.push({ title: `Create the queue ${name}`, run: () => wrangler.run(['queues', 'create', name]) });
  }
  return steps;
}

/** Fills in each `database_id`: now if the database exists, and otherwise when its step has run. */
async function databaseSteps(account: Account, wrangler: Wrangler, config: Config) {
  const steps: Step[] = [];
  for (const database of config.d1_databases ?? []) {
    const { binding, database_name: name = binding } = database;
    const identify = async () => {
      database.database_id = await findDatabaseId(account, database);
      wrangler.configure(config);
    };
    await identify();
    if (!database.database_id) {
      steps.push({
        title: `Create the database ${name}`,
        run: () => wrangler.run(['d1', 'create', name]).then(identify),
      });
    }
    const { length } = await pendingMigrations(account, database);
    if (length > 0) {
      const title = `Apply ${counted(length, 'migration')} to ${name}`;
      steps.push({ title, run: () => wrangler.run(['d1', 'migrations', 'apply', binding, '--remote']) });
    }
  }
  return steps;
}

export async function resourceSteps(account: Account, wrangler: Wrangler, config: Config) {
  const kinds = [bucketSteps, queueSteps, databaseSteps];
  return (await Promise.all(kinds.map((stepsOf) => stepsOf(account, wrangler, config)))).flat();
}
