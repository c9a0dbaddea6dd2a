import type { Scope } from '../templates/scope.ts';

/** A form or XML has no types, and cannot tell one value from a list of one. */
export function arrivedAsText({ payload }: Scope): boolean {
  const arrived = payload.parse();
  return arrived.ok && ['form', 'multipart', 'xml'].includes(arrived.kind);
}
