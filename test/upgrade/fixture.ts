// A fixture is a zip of a data folder, and of `fixture.json`: what the version that wrote it showed of that data.
import { createHash } from 'node:crypto';
import { download } from '../support/scenario.ts';

export const FIXTURES = new URL('fixtures/', import.meta.url);

export const PROVIDER_SECRET = 'a made-up secret';
export const OWNER = { email: 'owner@example.com', password: 'a made-up password' };

export const bodyHash = async (server, path: string) =>
  createHash('sha256')
    .update((await download(server, path)).bytes)
    .digest('hex');
