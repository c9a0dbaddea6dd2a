// As much of OpenAPI 3.1 as Postern's own document uses.
export interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  format?: string;
  enum?: unknown[];
  const?: unknown;
  default?: unknown;
  minimum?: number;
  maximum?: number;
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  oneOf?: Schema[];
  anyOf?: Schema[];
  allOf?: Schema[];
}

type Content = Record<string, { schema: Schema }>;

export interface Operation {
  operationId: string;
  tags: string[];
  summary: string;
  description: string;
  security: object[];
  parameters?: { name: string; in: string; required?: boolean; description?: string; schema: Schema }[];
  requestBody?: { content: Content };
  responses: Record<string, { content?: Content }>;
}

export interface Document {
  info: { version: string };
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
}

export type Route = Operation & { method: string; path: string };

export const routesOf = ({ paths }: Document): Route[] =>
  Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, method: method.toUpperCase(), path })),
  );

/** The schema itself, with references followed and `allOf` merged. */
export function resolve(document: Document, { $ref, allOf = [], ...own }: Schema): Schema {
  const named = $ref && document.components.schemas[$ref.split('/').at(-1) ?? ''];
  return [...(named ? [named] : []), ...allOf]
    .map((part) => resolve(document, part))
    .concat(own)
    .reduce((all, part) => ({
      ...all,
      ...part,
      properties: (all.properties ?? part.properties) && { ...all.properties, ...part.properties },
      required: [...(all.required ?? []), ...(part.required ?? [])],
    }));
}

const MOST_LEVELS = 3;

export function typeOf(document: Document, given: Schema, level = 0): string {
  const { type = 'any', format, items, oneOf, anyOf = oneOf } = resolve(document, given);
  if (level > MOST_LEVELS) return 'any';
  const nameOf = (each: string) =>
    each === 'array' && items
      ? `list of ${typeOf(document, items, level + 1)}`
      : each === 'string'
        ? (format ?? each)
        : each;
  const names = anyOf?.map((each) => typeOf(document, each, level + 1)) ?? [type].flat().map(nameOf);
  return [...new Set(names)].join(' or ');
}

/** The objects that a value may be or, as a list, hold. */
export function shapesOf(document: Document, given: Schema, level = 0): Schema[] {
  const schema = resolve(document, given);
  if (schema.properties) return [schema];
  const inner = schema.items ? [schema.items] : (schema.oneOf ?? schema.anyOf ?? []);
  return level > MOST_LEVELS ? [] : inner.flatMap((each) => shapesOf(document, each, level + 1));
}
