// One connection and one read-only transaction for each use: a socket cannot outlive its request.
import { messageOf, Refusal, unavailable } from '../../core/errors.ts';
import { rowLimits } from '../../core/limits.ts';
import type { PostgresLogin } from '../../core/rows/connection-string.ts';
import type { ResultRow, Statement } from '../../core/rows/dialect.ts';
import { postgres } from '../../core/rows/postgres.ts';
import { SECOND_MS } from '../../core/units.ts';
import type { Env } from '../env.ts';
import type { Deadline } from '../outbound/client.ts';
import { checkHost } from '../outbound/hosts.ts';
import { databaseSaid, type Reader } from './reader.ts';

/** Bytes come as hex, and each value has a header. An honest server stays below this. */
const MOST_BYTES = 3 * rowLimits.documentBytes;

/** pg's own parsers round numbers and turn dates into instants. */
const AS_TEXT = { getTypeParser: () => (text: string) => text };

/** Local to the transaction, so that they hold behind a pooler and leave nothing behind. */
const begin = (seconds: number) => `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
  SET LOCAL statement_timeout = ${seconds * SECOND_MS};
  SET LOCAL idle_in_transaction_session_timeout = ${seconds * SECOND_MS};
  SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'iso_8601';
  SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = 'hex'`;

async function allowedHost(env: Env, { host, tls }: PostgresLogin) {
  const checked = await checkHost(env, host);
  if (!checked.ok) throw new Refusal('conflict', `Not connected: ${checked.problem}.`);
  if (!tls && !checked.isPrivate) {
    throw new Refusal('conflict', `Not connected: ${host} is public, so it needs TLS. Take sslmode=disable out.`);
  }
  return checked.host.includes(':') ? `[${checked.host}]` : checked.host;
}

function connectionFailure({ host, port, tls }: PostgresLogin, error: unknown) {
  const cause = messageOf(error);
  if (cause.includes('does not support SSL')) {
    return unavailable(`${host} does not offer TLS. For a server on a private network, add ?sslmode=disable.`);
  }
  if (cause.startsWith('SASL')) return unavailable(`${host} asks for a password, and did not take this one.`);
  const orCertificate = tls ? ', or its TLS certificate is not valid' : '';
  return unavailable(`The connection to ${host}:${port} was refused or lost${orCertificate}.`);
}

export async function openPostgres(env: Env, login: PostgresLogin, deadline: Deadline): Promise<Reader> {
  const { port, database, user, password, tls } = login;
  const host = await allowedHost(env, login);
  const { Client, DatabaseError } = await import('pg');
  const client = new Client({
    host,
    port,
    database,
    user,
    password,
    ssl: tls,
    application_name: 'Postern',
    types: AS_TEXT,
  });

  const { stream } = client.connection;
  const close = () => void client.end().catch(() => {});
  deadline.signal.addEventListener('abort', close);
  client.on('error', close);
  let received = 0;
  stream.on('data', (chunk: Uint8Array) => {
    received += chunk.length;
    if (received > MOST_BYTES) stream.removeAllListeners('data').destroy();
  });

  function refuse(error: unknown): never {
    close();
    if (received > MOST_BYTES) throw new Refusal('conflict', `The database sent more than ${MOST_BYTES} bytes.`);
    if (!(error instanceof DatabaseError)) throw connectionFailure(login, error);
    const { message } = databaseSaid(error.message);
    // Class 22 is a value that does not fit its type, such as a malformed UUID in a filter.
    throw new Refusal(error.code?.startsWith('22') ? 'invalid_input' : 'conflict', message);
  }

  await client.connect().catch(refuse);
  await client.query(begin(deadline.seconds)).catch(refuse);

  async function read(...statements: Statement[]) {
    const answers: ResultRow[][] = [];
    for (const { text, parameters } of statements) {
      answers.push((await client.query<ResultRow>({ text, values: parameters, rowMode: 'array' }).catch(refuse)).rows);
    }
    return answers;
  }
  return { dialect: postgres, read, close };
}
