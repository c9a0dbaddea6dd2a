import { hex } from '@scure/base';
import { randomBytes } from '../bytes.ts';
import type { HeaderMap } from '../ingress/call.ts';
import type { ProviderName } from '../providers/index.ts';

export interface ExampleRequest {
  headers: HeaderMap;
  body: string;
}

export interface Example {
  name: string;
  title: string;
  description: string;
  provider: ProviderName | null;
  /** Unsigned, with new ids each time. */
  request(now: number): ExampleRequest;
}

export const json = (body: unknown, headers: HeaderMap = {}): ExampleRequest => ({
  headers: { 'content-type': 'application/json', ...headers },
  body: JSON.stringify(body, null, 2),
});

export const form = (fields: Record<string, string>, headers: HeaderMap = {}): ExampleRequest => ({
  headers: { 'content-type': 'application/x-www-form-urlencoded', ...headers },
  body: new URLSearchParams(fields).toString(),
});

export const newId = (prefix: string, bytes = 12) => prefix + hex.encode(randomBytes(bytes));
export const uuid = () => crypto.randomUUID();
export const iso = (now: number) => new Date(now).toISOString();
export const seconds = (now: number) => Math.floor(now / 1000);

export const EMAIL = 'customer@example.com';
export const NAME = 'Sample Customer';
