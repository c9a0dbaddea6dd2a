import { hostOf } from '../delivery/targets.ts';
// Only these parts of a connection string are used, so that no option can lead past the address check.
import { invalidInput } from '../errors.ts';

export interface PostgresAddress {
  host: string;
  port: number;
  database: string;
  user: string;
  tls: boolean;
}

export type PostgresLogin = PostgresAddress & { password: string };

/** It is copied from a `.env` file or a `psql` command as often as by itself. */
const WRAPPED = /^(?:psql\s+|(?:export\s+)?\w+\s*=\s*)?(["']?)(.*)\1$/s;
const VERIFIED_MODES = ['allow', 'prefer', 'require', 'verify-ca', 'verify-full'];
const UNSUPPORTED = ['host', 'hostaddr', 'port', 'sslcert', 'sslkey'];
const FORM =
  'must look like postgres://USER:PASSWORD@HOST:5432/DATABASE, with any @ / ? # % in the password percent-encoded';

/** No message quotes the text, which holds a password. */
export const badConnectionString = (message: string) => invalidInput([{ path: 'connectionString', message }]);

function decoded(part: string) {
  try {
    return decodeURIComponent(part);
  } catch {
    throw badConnectionString(FORM);
  }
}

export function parseConnectionString(given: string): PostgresLogin {
  const text = WRAPPED.exec(given.trim())?.[2] ?? '';
  const url = /^postgres(ql)?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  // Only as the host of an https URL is an address such as 0x7f.1 brought into its usual form.
  const origin = `https://${url?.hostname}`;
  const spills =
    url && (url.hash !== '' || url.pathname.includes('@') || (!url.username && !url.searchParams.has('user')));
  if (!url || spills || url.hostname.includes(',') || !URL.canParse(origin)) throw badConnectionString(FORM);

  const options = url.searchParams;
  const unsupported = UNSUPPORTED.find((name) => options.has(name));
  if (unsupported) throw badConnectionString(`must not have the option ${unsupported}`);
  const mode = options.get('sslmode') ?? 'verify-full';
  if (mode !== 'disable' && !VERIFIED_MODES.includes(mode)) {
    throw badConnectionString('must have sslmode=verify-full or sslmode=disable; a certificate is always verified');
  }

  const user = options.get('user') ?? decoded(url.username);
  const login = {
    host: hostOf(new URL(origin)),
    port: Number(url.port || 5432),
    database: options.get('dbname') ?? (decoded(url.pathname.slice(1)) || user),
    user,
    password: options.get('password') ?? decoded(url.password),
    tls: mode !== 'disable',
  };
  // A NUL would end a field of the start-up message, and begin another.
  if (!login.host || login.port === 0 || Object.values(login).join().includes('\0')) throw badConnectionString(FORM);
  return login;
}
