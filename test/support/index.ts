export { type Postern, startPostern, usePostern } from './postern.ts';
export { closedPortUrl, type Receiver, startReceiver } from './receiver.ts';
export { startServe } from './serve.ts';
export { until } from './until.ts';
