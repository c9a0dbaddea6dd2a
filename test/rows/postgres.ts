// PGlite over a socket, or a new database on the server at TEST_POSTGRES_URL.
import { randomBytes } from 'node:crypto';
import { PGlite } from '@electric-sql/pglite';
import { PGLiteSocketServer } from '@electric-sql/pglite-socket';
import { Client } from 'pg';

export const realPostgresUrl = process.env.TEST_POSTGRES_URL;
if (process.env.npm_lifecycle_event === 'test:postgres' && !realPostgresUrl) {
  throw new Error('Set TEST_POSTGRES_URL to a PostgreSQL server on loopback, on which the tests may create databases.');
}

export async function query(connectionString: string, sql: string) {
  const client = new Client({ connectionString });
  await client.connect();
  return client.query(sql).finally(() => client.end());
}

export async function startPostgres() {
  if (realPostgresUrl) {
    const name = `postern_${randomBytes(6).toString('hex')}`;
    await query(realPostgresUrl, `CREATE DATABASE ${name} TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C'`);
    const url = Object.assign(new URL(realPostgresUrl), { pathname: name, search: 'sslmode=disable' }).href;
    return { url, stop: () => query(realPostgresUrl, `DROP DATABASE ${name} WITH (FORCE)`) };
  }
  const db = await PGlite.create();
  const server = new PGLiteSocketServer({ db, host: '127.0.0.1', port: 0, maxConnections: 50 });
  await server.start();
  const url = `postgres://postgres:made-up-password@${server.getServerConn()}/postgres?sslmode=disable`;
  return { url, stop: () => server.stop().then(() => db.close()) };
}
