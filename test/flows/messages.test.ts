import { describe, expect, test } from 'vitest';
import { MASK } from '../../core/secrets/mask.ts';
import { startReceiver, usePostern } from '../support/index.ts';
import { DAY, HOUR, pass, SECOND } from '../support/scenario.ts';
import { flowOf, node } from './build.ts';
import { addCredential, smtpError, startMailServer } from './nodes-support.ts';

const postern = usePostern();

describe('Chat message', () => {
  const shape = node('Shape', 'transform', { template: '{"title": "Order {{payload.id}}"}' });

  test.each([
    ['slack', 'blocks'],
    ['discord', 'embeds'],
    ['mattermost', 'attachments'],
    ['teams', 'attachments'],
  ])('%s gets the record in its format', async (format, key) => {
    const receiver = await startReceiver();
    const credential = await addCredential(postern, {
      type: 'chat',
      url: `${receiver.url}/hooks/made-up-channel-token`,
    });
    const run = await (await flowOf(postern, shape, node('Tell', 'chat', { format, credential }))).run({ id: 7 });
    expect(run.status).toBe('succeeded');
    expect(receiver.requests[0].url).toContain('/hooks/made-up-channel-token');
    expect(JSON.stringify(JSON.parse(receiver.requests[0].text)[key])).toContain('Order 7');
  });

  test("a refusal does not show the channel's URL", async () => {
    const receiver = await startReceiver(({ url }) => ({ status: 404, body: `no hook at ${url}` }));
    const credential = await addCredential(postern, {
      type: 'chat',
      url: `${receiver.url}/hooks/made-up-channel-token`,
    });
    const run = await (await flowOf(postern, node('Tell', 'chat', { credential }))).run();
    expect(run.reason).toContain(`404: no hook at ${MASK}`);
  });
});

describe('Email', () => {
  const order = { email: 'buyer@example.com', name: 'Zoë <b>\r\nBcc: other@example.com' };
  async function mailing(server, settings = {}) {
    const credential = await addCredential(postern, server);
    const usual = {
      from: 'shop@example.com',
      to: '{{payload.email}}',
      subject: 'For {{payload.name}}',
      text: 'Paid\n.\nThanks',
    };
    return flowOf(postern, node('Mail', 'email', { credential, ...usual, ...settings }));
  }

  test("it arrives, and a sender's text stays text", async () => {
    const { mails, logins, settings } = await startMailServer();
    const flow = await mailing(settings, {
      fromName: 'Shop',
      bcc: 'audit@example.com',
      html: '<p>{{payload.name}}</p>',
    });
    expect((await flow.run(order)).status).toBe('succeeded');
    expect(logins).toEqual(['mailer:made-up-word']);
    expect(mails).toMatchObject([
      {
        recipients: ['buyer@example.com', 'audit@example.com'],
        from: { value: [{ name: 'Shop', address: 'shop@example.com' }] },
        subject: 'For Zoë <b> Bcc: other@example.com',
        text: 'Paid\n.\nThanks',
        html: expect.stringContaining('<p>Zoë &lt;b&gt;'),
      },
    ]);
    expect(mails[0].bcc).toBeUndefined();
    expect((await flow.run({ email: 'a@example.com, b@example.com' })).reason).toContain('is not one email address');
    expect(mails).toHaveLength(1);
  });

  test('a 4xx is retried under the same Message-ID, and a 5xx is not', async () => {
    const { mails, settings } = await startMailServer({}, (index) => smtpError(index === 0 ? 451 : 530, 'Not now'));
    const flow = await mailing(settings);
    expect((await flow.run(order)).status).toBe('pending');
    await pass(postern, 35 * SECOND);
    expect(await flow.latest()).toMatchObject({ status: 'failed', reason: expect.stringContaining('530 Not now') });
    expect(mails.map(({ messageId }) => messageId)).toEqual([mails[0].messageId, mails[0].messageId]);
  });

  test('a daily quota is waited out', async () => {
    const resetsAt = postern.now() + DAY;
    const overQuota = () =>
      postern.now() < resetsAt ? smtpError(550, '5.4.5 Daily user sending limit exceeded') : null;
    const flow = await mailing((await startMailServer({}, overQuota)).settings);
    expect((await flow.run(order)).status).toBe('pending');
    await pass(postern, DAY + HOUR, HOUR / 2);
    expect((await flow.latest()).status).toBe('succeeded');
  });

  test('one refused recipient is a warning', async () => {
    const onRcptTo = ({ address }, _, done) => done(address.startsWith('gone') ? smtpError(550, 'Unknown') : null);
    const { settings } = await startMailServer({ onRcptTo });
    const run = await (await mailing(settings, { cc: ['gone@example.com'] })).run(order);
    expect(run).toMatchObject({
      status: 'succeeded',
      logs: [{ message: expect.stringContaining('gone@example.com') }],
    });
  });

  test('the password is not sent without TLS, and not shown if echoed', async () => {
    const plain = await startMailServer();
    expect((await (await mailing({ ...plain.settings, security: 'auto' })).run(order)).reason).toContain('STARTTLS');
    expect(plain.logins).toEqual([]);

    const echoing = await startMailServer({ onAuth: ({ password }, _, done) => done(new Error(`Wrong: ${password}`)) });
    expect((await (await mailing(echoing.settings)).run(order)).reason).toContain(`535 Wrong: ${MASK}`);
  });
});
