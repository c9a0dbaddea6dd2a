// The least Worker that does the job: it verifies, makes one durable write, answers and forwards.
import { createHmac, timingSafeEqual } from 'node:crypto';
import { DurableObject } from 'cloudflare:workers';

export class Ledger extends DurableObject {
  constructor(context: DurableObjectState, env: Env) {
    super(context, env);
    context.storage.sql.exec('CREATE TABLE IF NOT EXISTS events (body BLOB)');
  }

  store(body: ArrayBuffer) {
    this.ctx.storage.sql.exec('INSERT INTO events VALUES (?)', body);
  }
}

/** Unused. The floor runs with Postern's bindings, and workerd warns of a class that is missing. */
export class Runner extends DurableObject {}

interface Env {
  LEDGER: DurableObjectNamespace<Ledger>;
  SECRET: string;
  TARGET: string;
}

export default {
  async fetch(request, env, context) {
    const body = await request.arrayBuffer();
    const expected = createHmac('sha256', env.SECRET).update(new Uint8Array(body)).digest();
    const given = Buffer.from(request.headers.get('x-hub-signature-256')?.slice('sha256='.length) ?? '', 'hex');
    if (given.length !== expected.length || !timingSafeEqual(given, expected))
      return new Response(null, { status: 401 });

    await env.LEDGER.getByName('floor').store(body);
    context.waitUntil(fetch(env.TARGET, { method: 'POST', body }).then((reply) => reply.arrayBuffer()));
    return Response.json({ status: 'accepted' });
  },
} satisfies ExportedHandler<Env>;
