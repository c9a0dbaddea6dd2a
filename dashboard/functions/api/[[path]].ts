interface Context {
  request: Request;
  env: { POSTERN: { fetch(request: Request): Promise<Response> } };
}

/** The request keeps its URL, so the session cookie and the Worker's check of the origin are those of this site. */
export const onRequest = ({ request, env }: Context) => env.POSTERN.fetch(request);
