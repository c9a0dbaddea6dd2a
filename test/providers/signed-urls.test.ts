import { once } from 'node:events';
import { request } from 'node:http';
import { describe, expect, test } from 'vitest';
import { startPostern, usePostern } from '../support/index.ts';
import { senderNamed, signedBy } from './senders.ts';

const DOMAIN = 'https://hooks.example.com';

/** Signs for `origin`, and sends to Postern. `fetch` would escape the query. */
async function callerOf(postern, name: string) {
  const sender = senderNamed(name);
  const keys = sender.keys();
  const verification = { provider: sender.provider, secret: keys.secret, ...sender.options };
  const webhook = await postern.post('/webhooks', { name: 'shop', verification });
  const call = async (origin: string, query = '') => {
    const path = `/api/in/${webhook.token}${query}`;
    const { headers, body } = await signedBy(sender, keys, origin + path);
    const [response] = await once(
      request(postern.url, { method: 'POST', path, headers, agent: false }).end(body),
      'response',
    );
    return response.resume().statusCode;
  };
  return { webhook, call };
}

describe('with a custom domain', () => {
  const postern = usePostern({ env: { POSTERN_PUBLIC_URL: DOMAIN } });

  test.each(['twilio', 'square', 'hubspot', 'hmac, with time and URL'])(
    '%s may sign either address, and any query',
    async (name) => {
      const { call } = await callerOf(postern, name);
      for (const origin of [DOMAIN, postern.url]) {
        for (const query of ['', "?n=O'Neil+x", '?n=O%27Neil+x', "?n=O'Neil%20Ren%C3%A9", `?n="O'Neil"`])
          expect([origin + query, await call(origin, query)]).toEqual([origin + query, 200]);
      }
      expect(await call('https://elsewhere.example.com')).toBe(401);
    },
  );
});

test('held calls pass after the public URL is corrected', async () => {
  const postern = await startPostern({ env: { POSTERN_PUBLIC_URL: 'https://typo.example.com' } });
  const { webhook, call } = await callerOf(postern, 'twilio');
  expect(await call(DOMAIN, "?n=O'Neil")).toBe(401);
  await postern.restart({ env: { POSTERN_PUBLIC_URL: DOMAIN } });
  expect((await postern.post(`/webhooks/${webhook.id}/verify-again`)).data).toMatchObject([{ result: 'released' }]);
});
