import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { hasTools } from '../docs/shell.ts';
import { startPostern } from '../support/index.ts';
import { tempFolder } from '../support/lifetime.ts';
import { flowOf, node } from './build.ts';
import { addCredential, startMailServer } from './nodes-support.ts';

/** A certificate for `localhost`, which a Postern that starts later in this test trusts. */
function trustedCertificate() {
  const folder = tempFolder();
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost -addext subjectAltName=DNS:localhost';
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
  vi.stubEnv('SSL_CERT_FILE', cert);
  onTestFinished(() => void vi.unstubAllEnvs());
  return { key: readFileSync(key), cert: readFileSync(cert) };
}

test.runIf(hasTools).each(['starttls', 'tls'])(
  'mail goes over %s, only to the host that the certificate names',
  async (security) => {
    const certificate = trustedCertificate();
    const postern = await startPostern();
    const options = { ...certificate, secure: security === 'tls', disabledCommands: [], allowInsecureAuth: false };
    const { mails, logins, settings } = await startMailServer(options);
    async function mailTo(host: string) {
      const credential = await addCredential(postern, { ...settings, host, security });
      const mail = { credential, from: 'shop@example.com', to: 'ops@example.com', subject: 'Order', text: 'Paid' };
      return (await flowOf(postern, node('Mail', 'email', mail))).run();
    }

    expect((await mailTo('localhost')).status).toBe('succeeded');
    expect((await mailTo('127.0.0.1')).status).toBe('pending');
    expect([mails.length, logins.length]).toEqual([1, 1]);
    expect(await postern.takeBreaches()).toEqual([]);
  },
);
