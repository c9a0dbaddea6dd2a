import { EMAIL, type Example, form, json, newId, seconds, uuid } from './example.ts';

const TEXT = 'Where is my order?';

export const messages: Example[] = [
  {
    name: 'slack',
    title: 'Slack',
    description: 'Someone mentioned the app in a channel.',
    provider: 'slack',
    request: (now) =>
      json({
        type: 'event_callback',
        team_id: 'T0EXAMPLE',
        event_id: newId('Ev', 6),
        event_time: seconds(now),
        event: {
          type: 'app_mention',
          user: 'U0EXAMPLE',
          channel: 'C0EXAMPLE',
          text: TEXT,
          ts: `${seconds(now)}.000100`,
        },
      }),
  },
  {
    name: 'twilio',
    title: 'Twilio',
    description: 'A text message came in, as a form.',
    provider: 'twilio',
    request: () =>
      form(
        {
          MessageSid: newId('SM', 16),
          AccountSid: 'ACexample',
          SmsStatus: 'received',
          From: '+12025550100',
          To: '+12025550199',
          Body: TEXT,
          NumMedia: '0',
        },
        { 'i-twilio-idempotency-token': uuid() },
      ),
  },
  {
    name: 'telegram',
    title: 'Telegram',
    description: 'Someone wrote to the bot.',
    provider: 'telegram',
    request: (now) =>
      json({
        update_id: Number.parseInt(newId('', 3), 16),
        message: {
          message_id: 1,
          date: seconds(now),
          from: { id: 1001, is_bot: false, first_name: 'Sample' },
          chat: { id: 1001, type: 'private' },
          text: TEXT,
        },
      }),
  },
  {
    name: 'sendgrid',
    title: 'SendGrid',
    description: 'An email was delivered and then opened: two events in one array.',
    provider: 'sendgrid',
    request: (now) =>
      json(
        ['delivered', 'open'].map((event) => ({
          event,
          email: EMAIL,
          timestamp: seconds(now),
          sg_event_id: newId(''),
          sg_message_id: 'example.message',
        })),
      ),
  },
];
