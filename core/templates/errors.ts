/** A template that cannot be used, or cannot be rendered for this event. The message is for the user. */
export class TemplateError extends Error {
  override name = 'TemplateError';
}

/** A mistake in the template itself, at an offset of its source. */
export class SourceError extends TemplateError {
  readonly offset: number;

  constructor(message: string, offset: number) {
    super(message);
    this.offset = offset;
  }
}

export function locate(error: SourceError, source: string): string {
  const lines = source.slice(0, error.offset).split(/\r\n?|\n/);
  return `Line ${lines.length}, column ${lines.at(-1)!.length + 1}: ${error.message}`;
}

/** Keeps a message short, without cutting a character in two. */
export const shorten = (text: string, chars = 40) =>
  text.length > chars ? `${text.slice(0, chars).replace(/\p{Cs}$/u, '')}…` : text;
