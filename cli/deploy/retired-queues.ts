// Queues that earlier versions created. Wrangler leaves a queue and its consumer in place when the settings drop them.
import { CliError } from '../errors.ts';
import { warn } from '../output.ts';
import type { Account } from './account.ts';
import { type Config, queueNames, RETIRED_QUEUES } from './config.ts';
import { findQueue, type Step } from './resources.ts';
import type { Wrangler } from './wrangler.ts';

const deleteByHand = (queue: string) => `npx wrangler queues delete ${queue}`;

function deletionStep(wrangler: Wrangler, worker: string, queue: string, consumed: boolean): Step {
  return {
    title: `Delete the queue ${queue}${consumed ? ' and its consumer' : ''}, which Postern no longer uses`,
    async run() {
      if (consumed) await wrangler.run(['queues', 'consumer', 'remove', queue, worker]);
      await wrangler.run(['queues', 'delete', queue]).catch((error: unknown) => {
        if (!(error instanceof CliError)) throw error;
        // A later deploy could not tell whose queue it is, so failing this one would not help.
        warn(`The unused queue ${queue} is left. Delete it with "${deleteByHand(queue)}".`);
        warn(error.message.replaceAll('\n', ' '));
      });
    },
  };
}

/** A queue is deleted only if this Worker, and nothing else, is attached to it. Its messages only wake runners. */
export async function retiredQueueSteps(account: Account, wrangler: Wrangler, config: Config) {
  const steps: Step[] = [];
  for (const suffix of Object.values(RETIRED_QUEUES)) {
    const name = `${config.name}-${suffix}`;
    if (config.queues?.consumers?.some(({ queue }) => queue === name)) {
      warn(`Postern no longer uses the queue ${name}. Remove it from your settings, and the next deploy deletes it.`);
    }
    const queue = queueNames(config).includes(name) ? undefined : await findQueue(account, name);
    if (!queue) continue;
    const { producers = [], consumers = [] } = queue;
    const attached = [...producers, ...consumers].map(({ script, service }) => script ?? service);
    if (attached.length === 0) {
      warn(`No Worker uses the queue ${name}. If an earlier Postern created it, run "${deleteByHand(name)}".`);
    } else if (attached.every((worker) => worker === config.name)) {
      steps.push(deletionStep(wrangler, config.name, name, consumers.length > 0));
    }
  }
  return steps;
}
