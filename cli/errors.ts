/** Something that the user can put right. It is printed as one message, without a stack. */
export class CliError extends Error {}

export const codeOf = (error: unknown) => (error as NodeJS.ErrnoException).code;
export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
