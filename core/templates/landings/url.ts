import { templateLimits } from '../../limits.ts';
import { SourceError, TemplateError } from '../errors.ts';
import { escapeUrl } from '../escapes.ts';
import { encodingPipes } from '../pipes/encodings.ts';
import { mask } from '../placeholders.ts';
import { escapedSlot, type LayOut } from './layout.ts';

const FIXED_ORIGIN = /^\s*https?:\/\/[^\s/\\?#]+[/?#]/i;
/** URL parsers take `%2e` for a dot here, so no encoding can make such a segment harmless. */
const DOT_SEGMENT = /^(?:\.|%2e){1,2}$/i;

const slot = escapedSlot(escapeUrl, encodingPipes.url_encode);

export const layOutForm: LayOut = (source, placeholders) => ({
  slots: placeholders.map(({ start }) => {
    if (/%[\da-f]?$/i.test(source.slice(Math.max(0, start - 2), start))) {
      throw new SourceError('data would complete the percent-escape before it. Write a percent sign as %25', start);
    }
    return slot;
  }),
});

export const layOutUrl: LayOut = (source, placeholders) => {
  const [first] = placeholders;
  if (first && !FIXED_ORIGIN.test(source.slice(0, first.start))) {
    throw new SourceError(
      'a placeholder cannot be in the scheme, host or port. Put it after a fixed start such as https://example.com/',
      first.start,
    );
  }
  const written = segmentsOf(mask(source, placeholders));

  return {
    ...layOutForm(source, placeholders),
    limitBytes: templateLimits.urlBytes,
    finish(output) {
      const climb = segmentsOf(output).find(
        (segment, index) => DOT_SEGMENT.test(segment) && segment !== written[index],
      );
      if (climb)
        throw new TemplateError(`The data would put "${climb}" in the URL's path, which leads to another path`);
      return output.trim();
    },
  };
};

/** The path's segments as a URL parser sees them: it drops tabs and line breaks, and takes `\` for `/`. */
const segmentsOf = (url: string) =>
  url
    .split(/[?#]/, 1)[0]!
    .replace(/[\p{Cc} ]/gu, '')
    .split(/[/\\]/);
