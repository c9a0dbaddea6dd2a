import { inRanges, parseAddress, parseRange, parseRanges } from '../../core/ingress/addresses.ts';
import { CliError } from '../errors.ts';
import type { RuntimeOptions } from '../runtime/runtime.ts';
import type { ServeOptions } from './options.ts';

export const LOOPBACK_RANGES = ['127.0.0.0/8', '::1/128'];

/** These tell the CLI where to connect, and are none of the Worker's business. */
const CLIENT_VARIABLES = ['POSTERN_URL', 'POSTERN_API_KEY'];

function isLoopback(host: string) {
  const address = parseAddress(host);
  return address !== undefined && inRanges(address, parseRanges(LOOPBACK_RANGES));
}

function toCidr(text: string) {
  const range = parseRange(text);
  if (!range)
    throw new CliError(`POSTERN_PRIVATE_TARGETS holds "${text}", which is not a range such as 10.0.0.0/8.`, 'invalid');
  return `${range[0].toString()}/${range[1]}`;
}

function checkPublicUrl(text: string) {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) {
    throw new CliError(
      `POSTERN_PUBLIC_URL is "${text}", which is not a URL such as https://hooks.example.com.`,
      'invalid',
    );
  }
}

/** What the options and the environment mean for the Worker, and for the network around it. */
export function readEnvironment(
  { host, clientIpHeader }: Pick<ServeOptions, 'host' | 'clientIpHeader'>,
  env: NodeJS.ProcessEnv,
): Pick<RuntimeOptions, 'variables' | 'clientAddress' | 'reachable'> {
  const variables: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (name.startsWith('POSTERN_') && !CLIENT_VARIABLES.includes(name) && value?.trim())
      variables[name] = value.trim();
  }
  if (variables.POSTERN_PUBLIC_URL) checkPublicUrl(variables.POSTERN_PUBLIC_URL);

  // A public URL or a proxy means that others can reach this server, wherever it listens.
  const isPrivate = isLoopback(host) && !variables.POSTERN_PUBLIC_URL && !clientIpHeader;
  const listed = env.POSTERN_PRIVATE_TARGETS?.split(',').map((text) => text.trim());
  const ranges = listed?.filter(Boolean).map(toCidr) ?? (isPrivate ? LOOPBACK_RANGES : []);

  return {
    variables: { ...variables, POSTERN_PRIVATE_TARGETS: ranges.join(',') },
    clientAddress: clientIpHeader ? { header: clientIpHeader } : isLoopback(host) ? { fixed: '127.0.0.1' } : {},
    reachable: ['public', ...ranges],
  };
}
