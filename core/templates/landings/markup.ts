import { SourceError, TemplateError } from '../errors.ts';
import { escapeAttribute, escapeMarkup } from '../escapes.ts';
import { encodingPipes } from '../pipes/encodings.ts';
import { mask, type Placeholder } from '../placeholders.ts';
import { describe } from '../values.ts';
import { escapedSlot, type LayOut, type Slot } from './layout.ts';

// Each of these also ends at the end of the source, so none has to backtrack.
const COMMENT = /<!--.*?(?:-->|$)/s;
const CDATA = /<!\[CDATA\[.*?(?:\]\]>|$)/s;
const CODE = /<(?<code>script|style)\b.*?(?:<\/\k<code>(?=[\s/>])|$)/s;
const TAG = /<[^\s\d<=](?:=\s*"[^"]*"?|=\s*'[^']*'?|[^>])*>?/;
const ATTRIBUTE = /([^\s"'=</]+)(?:\s*=\s*(?:"([^"]*)|'([^']*)|\S*))?/dg;

const SCRIPT_ATTRIBUTE = /^(?:on.*|srcdoc)$/i;
const LINK_ATTRIBUTE = /^(?:(?:xlink:)?href|src|(?:form)?action|data)$/i;

const inText = escapedSlot(escapeMarkup, encodingPipes.html_escape);
const inAttribute = escapedSlot(escapeAttribute, encodingPipes.html_escape);

/** Nothing can be escaped inside CDATA, so the section is closed around the value. */
const inCdata: Slot = { write: (value, context) => `]]>${inText.write(value, context)}<![CDATA[` };

/** Escaping does nothing against `javascript:`. */
const startingLink: Slot = {
  ...inAttribute,
  write(value, context) {
    const link = inAttribute.write(value, context);
    if (/^(?! *(?:https?|mailto|tel):)[^/?:]*:/i.test(link)) {
      throw new TemplateError(`${describe(value)} is not an http, https, mailto or tel link`);
    }
    return link;
  },
};

function layOutMarkup(language: 'html' | 'xml', constructs: RegExp[]): LayOut {
  const markup = new RegExp(constructs.map(({ source }) => source).join('|'), 'gis');

  return (source, placeholders) => {
    const found = [...mask(source, placeholders).matchAll(markup)];
    const slotFor = ({ start }: Placeholder): Slot => {
      const around = found.findLast(({ index }) => index <= start);
      if (!around || around.index + around[0].length <= start) return inText;

      const [construct] = around;
      const refuse = (where: string) => new SourceError(`data cannot be made safe ${where}`, start);
      if (around.groups?.code) throw refuse(`in a ${around.groups.code} element`);
      if (construct.startsWith('<!--')) throw refuse('in a comment');
      if (language === 'xml' && construct.startsWith('<![CDATA[')) return inCdata;

      const attribute = /^<[!?]/.test(construct) ? undefined : attributeAt(construct, start - around.index);
      if (!attribute) throw refuse("in a tag, except between an attribute's quotes");
      if (language === 'xml') return inAttribute;
      if (SCRIPT_ATTRIBUTE.test(attribute.name)) throw refuse(`in the attribute ${attribute.name}`);
      return LINK_ATTRIBUTE.test(attribute.name) && !/[:/?#]/.test(attribute.before) ? startingLink : inAttribute;
    };
    return { slots: placeholders.map(slotFor) };
  };
}

/** The attribute whose quoted value covers this offset of a tag, and its value up to there. */
function attributeAt(tag: string, offset: number) {
  for (const match of tag.matchAll(ATTRIBUTE)) {
    const [start, end] = match.indices![2] ?? match.indices![3] ?? [0, 0];
    if (start <= offset && offset < end) return { name: match[1]!, before: tag.slice(start, offset) };
  }
  return undefined;
}

export const layOutHtml = layOutMarkup('html', [COMMENT, CODE, TAG]);
export const layOutXml = layOutMarkup('xml', [COMMENT, CDATA, TAG]);
