// The address check alone, with no RESOLVER binding. It makes no request to a target.
import { addressProblem } from '../../worker/outbound/client.ts';
import { addressesOf } from '../../worker/outbound/resolve.ts';

const realNow = Date.now;

export default {
  async fetch({ url }: Request, env) {
    const { host, laterMs } = Object.fromEntries(new URL(url).searchParams);
    Date.now = () => realNow() + Number(laterMs);
    return Response.json({
      addresses: await addressesOf(env, host),
      problem: await addressProblem(env, `https://${host}/`),
    });
  },
};
