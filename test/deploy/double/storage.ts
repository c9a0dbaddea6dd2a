import { randomUUID } from 'node:crypto';
import { unstable_splitSqlQuery as splitSql } from 'wrangler';
import { type Account, found, Refused, refuseSecond, type Routes } from './account.ts';
import type { Platform } from './platform.ts';

export function storageRoutes(account: Account, platform: Platform): Routes {
  const { databases, buckets, queues } = account;
  const listed = () => [...databases].map(([name, uuid]) => ({ name, uuid }));
  const database = (key: string) =>
    found(
      listed().find(({ name, uuid }) => key === name || key === uuid),
      7404,
    );
  const queue = (id: string) =>
    found(
      [...queues.values()].find(({ queue_id }) => queue_id === id),
      11000,
    );

  const producersOf = (name: string) =>
    [...account.scripts]
      .filter(([, { bindings }]) => bindings.some(({ queue_name }) => queue_name === name))
      .map(([script]) => ({ type: 'worker', script }));

  async function setConsumer(request: Request, id: string) {
    const { script_name: script, ...rest } = await request.json();
    queue(id).consumers = [{ ...rest, script, consumer_id: `consumer-${id}` }];
    await platform.reload();
    return queue(id).consumers[0];
  }

  return {
    'GET /d1/database': listed,
    'GET /d1/database/*': (_, key) => database(key),
    async 'POST /d1/database'(request) {
      const { name } = await request.json();
      refuseSecond(databases.has(name), 7502);
      databases.set(name, randomUUID());
      await platform.reload();
      return database(name);
    },
    async 'POST /d1/database/*/query'(request, id) {
      const { sql } = await request.json();
      return platform.query(database(id).uuid, splitSql(sql)).catch((error) => {
        throw new Refused(400, 7500, error.message);
      });
    },

    'GET /r2/buckets/*'(_, name) {
      if (!account.hasR2) throw new Refused(403, 10042, 'Please enable R2 through the Cloudflare Dashboard.');
      return found(buckets.has(name) && { name }, 10006);
    },
    async 'POST /r2/buckets'(request) {
      const { name } = await request.json();
      refuseSecond(buckets.has(name), 10004);
      buckets.add(name);
      return { name };
    },

    'GET /queues': ({ url }) =>
      new URL(url).searchParams
        .getAll('name')
        .flatMap((name) => (queues.has(name) ? { ...queues.get(name), producers: producersOf(name) } : [])),
    'DELETE /queues/*'(_, id) {
      const { queue_name, consumers } = queue(id);
      if (consumers.length + producersOf(queue_name).length > 0) throw new Refused(400, 11005, 'The queue is in use.');
      queues.delete(queue_name);
      return {};
    },
    async 'POST /queues'(request) {
      const { queue_name } = await request.json();
      refuseSecond(queues.has(queue_name), 11009);
      return queues.set(queue_name, { queue_id: randomUUID(), queue_name, consumers: [] }).get(queue_name);
    },
    'POST /queues/*/consumers'(request, id) {
      refuseSecond(queue(id).consumers.length > 0, 11004);
      return setConsumer(request, id);
    },
    'PUT /queues/*/consumers/*': setConsumer,
    async 'DELETE /queues/*/consumers/*'(_, id) {
      queue(id).consumers = [];
      await platform.reload();
      return {};
    },
  };
}
