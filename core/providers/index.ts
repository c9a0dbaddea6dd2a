import type { HeaderMap } from '../call.ts';
import { github } from './github.ts';
import type { Provider } from './provider.ts';
import { standardWebhooks } from './standard-webhooks.ts';
import { stripe } from './stripe.ts';

const registry = {
  stripe,
  github,
  'standard-webhooks': standardWebhooks,
};

export type ProviderName = keyof typeof registry;
export const providers: Record<ProviderName, Provider> = registry;
export const providerNames = Object.keys(providers) as [ProviderName, ...ProviderName[]];
export const providerNamed = (name: ProviderName): Provider => providers[name];

export const defaultOptions = (provider: Provider): Record<string, unknown> => provider.options?.parse({}) ?? {};

const all = Object.values(providers);

/** The sender of a call whose webhook has verification off. */
export const recogniseProvider = (headers: HeaderMap): Provider | undefined =>
  all.find((provider) => provider.recognises?.(headers));

const credentials = all.map((provider) => provider.credentials?.(defaultOptions(provider)));

export const allCredentials = {
  headers: new Set(credentials.flatMap((names) => names?.headers ?? [])),
  query: new Set(credentials.flatMap((names) => names?.query ?? [])),
};

export const allSignatureHeaders = new Set(
  all.flatMap((provider) => provider.signatureHeaders(defaultOptions(provider))),
);
