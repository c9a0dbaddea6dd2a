/** Where a caller's address comes from: a proxy's header, a fixed value, or nowhere. */
export type ClientAddress = { header?: string; fixed?: string };

const WITH_PORT = /^(?:\[(.+)\]|([\d.]+))(?::\d+)?$/;

export function clientAddress(headers: Headers, { header, fixed }: ClientAddress): string | undefined {
  if (!header) return fixed;
  // The proxy appends the address that it saw. Whatever stands before it came from the client.
  return headers.get(header)?.split(',').at(-1)?.trim().replace(WITH_PORT, '$1$2');
}
