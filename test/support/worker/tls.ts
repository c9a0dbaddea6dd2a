// Cloudflare turns `servername` into an option of `startTls` that it may refuse. This version of workerd ignores it.
import tls from 'node:tls';
import { breach } from './state.ts';

const { connect } = tls;

tls.connect = (options, ...rest) => {
  if (options.servername) breach('tls.connect was given a servername');
  return connect(options, ...rest);
};
