// Preloaded into the command and into wrangler: a connection to anywhere but loopback is noted, and never made.
const { appendFileSync } = require('node:fs');
const { Socket } = require('node:net');

const connect = Reflect.get(Socket.prototype, 'connect');

Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const host = typeof first === 'object' ? first.host : second;
  if (typeof host !== 'string' || host === '127.0.0.1') return connect.apply(this, args);
  appendFileSync(process.env.STRAY_CONNECTIONS, `${host}\n`);
  throw new Error(`${host} is not on loopback.`);
};
