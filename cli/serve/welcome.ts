import { keysFile } from './keys.ts';

const shellWord = (text: string) => (/^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);

/** The command reads the admin key instead of showing it, since terminals get shared and logged. */
export function welcome(url: string, dataDir: string, isKeyInEnvironment: boolean): string {
  const key = isKeyInEnvironment
    ? '$POSTERN_ADMIN_KEY'
    : `$(sed -n 's/^POSTERN_ADMIN_KEY=//p' ${shellWord(keysFile(dataDir))})`;

  return `Postern is running at ${url}
Its data is in ${dataDir}. Ctrl-C stops it.

Next, create a webhook. The answer holds the "url" that senders post to:

  curl ${shellWord(`${url}/api/v1/webhooks`)} \\
    -H "Authorization: Bearer ${key}" \\
    -H 'Content-Type: application/json' \\
    -d '{"name": "first"}'
`;
}
