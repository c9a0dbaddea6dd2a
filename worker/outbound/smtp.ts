// One message over one SMTP connection. Import it lazily: nodemailer is large.
import { connect, type Socket } from 'node:net';
import { connect as connectWithTls } from 'node:tls';
import MailComposer from 'nodemailer/lib/mail-composer';
import SMTPConnection from 'nodemailer/lib/smtp-connection';
import type { Credential } from '../../core/api/credential.ts';
import type { Env } from '../env.ts';
import type { Deadline } from './client.ts';
import { checkHost } from './hosts.ts';

type Server = Extract<Credential, { type: 'smtp' }>;

export interface Mail {
  from: { name: string; address: string };
  to: string[];
  cc: string[];
  bcc: string[];
  replyTo?: string;
  subject: string;
  text?: string;
  html?: string;
  messageId: string;
}

export type Handover =
  | { sent: true; accepted: string[]; rejected: string[]; response: string }
  /** `code` is the server's, null for no answer, and missing where Postern itself refused. */
  | { sent: false; cause: string; code?: number | null };

const IMPLICIT_TLS_PORT = 465;

function failureOf(error: Error & { responseCode?: number; code?: string }): Handover {
  if (error.responseCode) return { sent: false, cause: error.message, code: error.responseCode };
  if (error.code === 'EMESSAGE' || error.code === 'EENVELOPE' || error.code === 'EAUTH')
    return { sent: false, cause: error.message };
  const cause = 'the connection to the SMTP server failed or was lost, or its TLS certificate is not valid';
  return { sent: false, cause, code: null };
}

export async function sendBySmtp(env: Env, server: Server, mail: Mail, deadline: Deadline): Promise<Handover> {
  const { port, security, username, password } = server;
  const target = await checkHost(env, server.host);
  if (!target.ok)
    return { sent: false, cause: `not sent: ${target.problem}`, ...(target.unresolved && { code: null }) };
  if (security === 'none' && !target.isPrivate) return { sent: false, cause: 'not sent: a public server needs TLS' };

  const message = new MailComposer({ ...mail, disableFileAccess: true, disableUrlAccess: true }).compile();
  const content = await message.build();
  const { host } = target;
  const secure = security === 'tls' || (security === 'auto' && port === IMPLICIT_TLS_PORT);
  const late: Handover = { sent: false, cause: `no answer in ${deadline.seconds} s`, code: null };
  if (deadline.signal.aborted) return late;

  // Given a socket, nodemailer does not look the name up again by itself.
  const socket: Socket = secure ? connectWithTls({ host, port }) : connect({ host, port });
  // In a Worker every write adds a listener, which would be logged as a leak.
  socket.setMaxListeners(0);
  const connection = new SMTPConnection({
    connection: socket,
    host,
    port,
    name: mail.from.address.split('@')[1],
    secure,
    secured: secure,
    requireTLS: !secure && security !== 'none',
    ignoreTLS: security === 'none',
    socketCloseTimeout: 0,
  });
  // Cloudflare can refuse STARTTLS with a server name. Without one, it checks the certificate against the socket's host.
  connection.servername = false;

  try {
    return await new Promise<Handover>((resolve) => {
      const fail = (error: Error) => resolve(failureOf(error));
      const then = (next: () => void) => (error?: Error | null) => (error ? fail(error) : next());
      const send = () =>
        connection.send(message.getEnvelope(), content, (error, info) =>
          error
            ? fail(error)
            : resolve({ sent: true, accepted: info.accepted, rejected: info.rejected, response: info.response }),
        );
      const logIn = () =>
        username && password ? connection.login({ user: username, pass: password }, then(send)) : send();
      deadline.signal.addEventListener('abort', () => resolve(late));
      connection.on('error', fail).connect(then(logIn));
    });
  } finally {
    connection.close();
  }
}
