// Stands in for Postern and reports what the runtime lets it see and reach.
export class Ledger {}

export default {
  async fetch(request, env) {
    const query = new URL(request.url).searchParams;
    if (query.has('name')) return env.RESOLVER.fetch(`http://resolver/?${query}`);
    if (query.has('target')) return fetch(query.get('target')).catch(() => new Response(null, { status: 502 }));
    return Response.json({ url: request.url, headers: Object.fromEntries(request.headers), cf: request.cf ?? null });
  },
};
