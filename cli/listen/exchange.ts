import { request as httpRequest, type IncomingMessage, type RequestOptions } from 'node:http';
import { request as httpsRequest } from 'node:https';

/** A request without `fetch`, which adds headers of its own and shares connections that may have died. */
export const exchange = (url: URL, options: RequestOptions, body?: Uint8Array | string) =>
  new Promise<IncomingMessage>((resolve, reject) => {
    const request = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, options, resolve);
    request.on('error', reject).end(body);
    if (options.timeout) request.on('timeout', () => request.destroy(new Error('a request got no answer')));
  });
