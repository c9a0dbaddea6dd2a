import { notFound } from '../../core/errors.ts';
import type { Body } from '../../durable-objects/protocol.ts';
import type { PrincipalContext } from '../auth/context.ts';
import { BodyMissing, streamBody } from '../events/bodies.ts';
import { DOWNLOAD_TYPE, INERT_HEADERS } from '../respond.ts';

/** Never under the sender's content type, which a browser might render. */
export async function download({ env, id }: PrincipalContext, body: Body | null | undefined): Promise<Response> {
  if (!body) throw notFound('stored body');
  const content = await streamBody(env, body).catch((error: unknown) => {
    throw error instanceof BodyMissing ? notFound('stored body') : error;
  });
  const disposition = `attachment; filename="${id}"`;
  return new Response(content, {
    headers: { ...INERT_HEADERS, 'content-type': DOWNLOAD_TYPE, 'content-disposition': disposition },
  });
}
