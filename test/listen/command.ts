import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { packagePath } from '../../cli/package-path.ts';
import { type Postern, startReceiver, until } from '../support/index.ts';
import { endWithTest, tempFolder } from '../support/lifetime.ts';

interface Options {
  args?: string[];
  key?: string;
  url?: string;
}

export function spawnListen(postern: Postern, { args = [], key = postern.adminKey, url = postern.url }: Options) {
  const child = spawn(process.execPath, [packagePath('dist/cli.js'), 'listen', ...args], {
    env: { HOME: tempFolder(), POSTERN_URL: url, POSTERN_API_KEY: key },
  });
  const exited: Promise<number | null> = once(child, 'close').then(([code]) => code);
  const command = {
    stdout: '',
    output: '',
    exited,
    stop() {
      child.kill('SIGINT');
      return exited;
    },
    async says(pattern: string | RegExp) {
      const said = () =>
        typeof pattern === 'string' ? command.output.includes(pattern) : pattern.test(command.output);
      await until(() => said() || child.stdout.closed).catch(() => {});
      if (!said()) throw new Error(`Expected ${pattern} in: ${command.output}`);
    },
  };
  child.stdout.setEncoding('utf8').on('data', (text) => (command.stdout += text));
  for (const stream of [child.stdout, child.stderr.setEncoding('utf8')])
    stream.on('data', (text) => (command.output += text));
  endWithTest(() => command.stop());
  return command;
}

/** The command once it is ready, and the local handler behind it. */
export async function listen(
  postern: Postern,
  webhook: string,
  { args = [], answer = 200, ...options }: Options & { answer?: unknown } = {},
) {
  const handler = await startReceiver(answer);
  const command = spawnListen(postern, { ...options, args: [webhook, '--forward', `${handler.url}/hooks`, ...args] });
  await command.says(/whsec_\S+.*\n/);
  return Object.assign(command, { handler, secret: /whsec_[\w+/=]+/.exec(command.stdout)![0] });
}

export const eventIdsOf = (requests: { headers: Record<string, unknown> }[]) =>
  requests.map(({ headers }) => headers['postern-event-id']);

export const repliesTo = (postern: Postern, eventId: string, count = 1) =>
  until(async () => {
    const { data } = await postern.get(`/events/${eventId}/listener-replies`);
    return data.length >= count && data;
  });
