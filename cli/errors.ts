export { messageOf } from '../core/errors.ts';

/** Scripts depend on these, and docs/cli.md lists them. */
export const exitCodes = {
  failed: 1,
  invalid: 2,
  notFound: 3,
  notAllowed: 4,
  conflict: 5,
  unavailable: 6,
  cancelled: 130,
  pipeClosed: 141,
} as const;

export type Failure = keyof typeof exitCodes;

/** Something that the user can put right. It is printed as one message, without a stack. */
export class CliError extends Error {
  constructor(
    message: string,
    readonly failure: Failure = 'failed',
  ) {
    super(message);
  }
}

export const codeOf = (error: unknown) => (error as NodeJS.ErrnoException).code;
