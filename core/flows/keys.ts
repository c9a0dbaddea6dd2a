// Keys that are written into an HTTP Request. Saving refuses them, but a flow from an earlier version may hold some.
import { MASK } from '../secrets/mask.ts';
import { isCredentialHeader } from '../secrets/masking.ts';
import { maskKeys } from '../secrets/url-secrets.ts';
import { hasPlaceholders } from '../templates/index.ts';

interface RequestSettings {
  method: string;
  url: string;
  headers: Record<string, string>;
  fields: { name: string; value: string }[];
}

type Path = (string | number)[];
type Replacer = (key: string, path: Path) => string;

/** What looks like a token in the text around a template's placeholders. Discord's ids have up to 20 digits. */
const tokensIn = (template: string) => template.replace(/\{[^{}]*\}/g, '').match(/[\w+-]{21,}/g) ?? [];

/** What a placeholder gives is the event's data, and not a secret of the flow. */
const isWrittenOut = (template: string) => !hasPlaceholders(template) || tokensIn(template).length > 0;

const wouldBeMasked = (url: string) => URL.canParse(url) && maskKeys(url) !== url;

const isKeyParameter = (name: string, value: string) =>
  wouldBeMasked(`https://example.com/?${name}=`) && isWrittenOut(value);

function replaceInUrl(url: string, replace: (key: string) => string) {
  return url
    .replace(/^(\w+:\/\/[^/?]*\/)([^?]+)/, (address, origin: string, path: string) =>
      (path === MASK || wouldBeMasked(address)) && isWrittenOut(path) ? origin + replace(path) : address,
    )
    .replace(/(?<=[?&])([^?&=]*)=([^&]*)/g, (pair, name: string, value: string) =>
      isKeyParameter(name, value) ? `${name}=${replace(value)}` : pair,
    );
}

export function replaceKeys<Settings extends RequestSettings>(settings: Settings, replace: Replacer): Settings {
  const url = replaceInUrl(settings.url, (key) => replace(key, ['url']));
  const headers = Object.entries(settings.headers).map(([name, value]) => [
    name,
    isCredentialHeader(name.toLowerCase()) && isWrittenOut(value) ? replace(value, ['headers', name]) : value,
  ]);
  const fields = settings.fields.map((field, index) =>
    settings.method === 'GET' && isKeyParameter(field.name, field.value)
      ? { ...field, value: replace(field.value, ['fields', index, 'value']) }
      : field,
  );
  return { ...settings, url, headers: Object.fromEntries(headers), fields };
}

/** Each with the setting that holds it, and the forms in which a reply might quote it. */
export function keysIn(settings: RequestSettings) {
  const found: { path: Path; forms: string[] }[] = [];
  replaceKeys(settings, (key, path) => {
    found.push({ path, forms: [key, ...new URLSearchParams(`=${key}`).values(), ...tokensIn(key)] });
    return key;
  });
  return found;
}
