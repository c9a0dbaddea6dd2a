import { once } from 'node:events';
import { createServer } from 'node:net';
import { CliError, codeOf, messageOf } from '../errors.ts';

/** Tries the port first, because workerd reports its failure to listen as a crash. */
export async function checkPort(host: string, port: number) {
  const server = createServer((socket) => socket.destroy());
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const causes: Record<string, string> = {
      EADDRINUSE: `Port ${port} on ${host} is in use. Stop what listens there, or choose another with --port.`,
      EACCES: `This user may not listen on port ${port}. Choose another with --port.`,
      EADDRNOTAVAIL: `${host} is not an address of this machine. Choose another with --host.`,
    };
    throw new CliError(causes[codeOf(error) ?? ''] ?? `Cannot listen on ${host}: ${messageOf(error)}`);
  }
  await once(server.close(), 'close');
}
