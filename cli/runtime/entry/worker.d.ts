// The deployed bundle, which the runtime loads under this name.
declare const worker: { fetch(request: Request, env: unknown, context: unknown): Response | Promise<Response> };
export default worker;
