import type { ExampleView, ProviderView } from '~core/api/catalog.ts';
import type { Page } from '~core/api/common.ts';
import type { WebhookView } from '~core/api/webhook.ts';
import { useResource } from '~/api/queries.ts';

export const useProviders = () => useResource<Page<ProviderView>>('/providers').data?.data ?? [];

export const useProvider = ({ verification }: WebhookView) =>
  useProviders().find(({ name }) => name === verification?.provider);

export const useExamples = () => useResource<Page<ExampleView>>('/examples');

export const isChat = (format: string) => FORMATS[format]?.chat ?? false;

export const formatChoices = Object.entries(FORMATS).map(([name, { title }]) => [name, title] as const);
