import { has, joined, type Layout, linesOf, prefixed } from './layout.ts';

const twilio: Layout = {
  matches: has('MessageSid', 'AccountSid'),
  pick: (read) => ({
    title: read('Body') ? prefixed('Message from ', read('From')) : prefixed('Message to ', read('To')),
    text: read('Body'),
    fields: {
      From: read('From'),
      To: read('To'),
      Status: read('MessageStatus', 'SmsStatus'),
      Error: read('ErrorCode'),
      ID: read('MessageSid'),
    },
  }),
};

const telegram: Layout = {
  matches: has('update_id', 'message.chat'),
  pick: (read) => ({
    title: prefixed('Message from ', joined(' ', read('message.from.first_name'), read('message.from.last_name'))),
    text: read('message.text', 'message.caption'),
    fields: { Username: read('message.from.username'), Chat: read('message.chat.title', 'message.chat.id') },
  }),
};

const ANSWERS = 'text email number boolean date url phone_number file_url choice.label choice.other choices.labels';

const typeform: Layout = {
  matches: has('form_response.answers'),
  pick(read, payload) {
    const questions = new Map<string | undefined, string | undefined>();
    for (let index = 0; read(`form_response.definition.fields.${index}.id`); index++) {
      const field = `form_response.definition.fields.${index}`;
      questions.set(read(`${field}.id`), read(`${field}.title`));
    }
    return {
      title: read('form_response.definition.title'),
      text: linesOf(read, payload, 'form_response.answers', (answer) =>
        joined(': ', questions.get(answer('field.id')) ?? answer('field.ref'), answer(...ANSWERS.split(' '))),
      ),
      fields: { Form: read('form_response.form_id'), Submitted: read('form_response.submitted_at') },
    };
  },
};

export const messageLayouts = [twilio, telegram, typeform];
