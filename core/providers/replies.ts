import type { Reply } from '../ingress/call.ts';

export const emptyReply = (status = 200): Reply => ({ status, contentType: null, body: '' });

export const textReply = (body: string, status = 200): Reply => ({
  status,
  contentType: 'text/plain; charset=utf-8',
  body,
});
