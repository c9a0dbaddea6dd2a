import { type Scheme, isSecret, mismatch, requiredHeader, verifier, withHeaders } from './scheme.ts';

/** The secret itself in a header. It says who sent a call, and nothing about the body. */
export const headerToken = (header: string): Scheme => ({
  credentials: () => ({ headers: [header.toLowerCase()] }),
  signatureHeaders: () => [],
  verify: verifier(async (call, { secret }) => {
    if (!(await isSecret(requiredHeader(call, header), secret))) throw mismatch(header);
  }),
  sign: async (call, { secret }) => withHeaders(call, { [header.toLowerCase()]: secret }),
});
