import { OpenAPIHono, type RouteConfig } from '@hono/zod-openapi';
import { z } from 'zod';
import { CSRF_HEADER, ORGANIZATION_HEADER } from '../../core/api/account.ts';
import { errorSchema } from '../../core/api/common.ts';
import { IDEMPOTENCY_HEADER, REPLAYED_HEADER } from '../../core/api/idempotency.ts';
import { idempotencyLimits } from '../../core/limits.ts';
import { version } from '../../package.json';
import { inWords } from '../auth/principal.ts';
import { takesIdempotencyKey } from './idempotency.ts';
import type { Operation } from './operation.ts';
import { operationsByTag } from './routes/index.ts';

const json = (schema: z.ZodType) => ({ 'application/json': { schema } });

/** The same fields, each optional and without its default, at every depth that a PATCH merges. */
function asPatch(schema: z.core.$ZodType): z.ZodType {
  const { description } = schema as z.ZodType;
  const described = (patch: z.ZodType) => (description ? patch.describe(description) : patch);
  if (schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault) return described(asPatch(schema.unwrap()));
  if (schema instanceof z.ZodNullable) return described(asPatch(schema.unwrap()).nullable());
  if (schema instanceof z.ZodPipe && schema.in instanceof z.ZodObject) return described(asPatch(schema.in));
  if (!(schema instanceof z.ZodObject)) return schema as z.ZodType;
  const fields = Object.entries<z.core.$ZodType>(schema.shape).map(([name, field]) => [
    name,
    asPatch(field).optional(),
  ]);
  const object = z.object(Object.fromEntries(fields));
  return described(schema.def.catchall instanceof z.ZodUnknown ? object.loose() : object.strict());
}

function successOf({ response, produces, status }: Operation): RouteConfig['responses'] {
  if (response) return { [status ?? 200]: { description: 'Success', content: json(response) } };
  if (produces) return { 200: { description: 'Success', content: { [produces]: { schema: { type: 'string' } } } } };
  return { 204: { description: 'Done' } };
}

function securityOf({ scope }: Operation): RouteConfig['security'] {
  if (scope === 'public') return [];
  if (scope === 'admin') return [{ adminKey: [] }];
  if (scope === 'user') return [{ session: [] }];
  const scopes = scope === 'any' ? [] : [scope];
  return [{ apiKey: scopes }, { session: scopes }];
}

const securitySchemes = {
  apiKey: { type: 'http', scheme: 'bearer', description: 'An API key, or the admin key.' },
  adminKey: { type: 'http', scheme: 'bearer', description: 'The value of `POSTERN_ADMIN_KEY`.' },
  session: {
    type: 'apiKey',
    in: 'cookie',
    name: '__Host-postern_session',
    description: `Set by signing in. Every request but a GET also needs the header \`${CSRF_HEADER}\`.`,
  },
} as const;

const organizationHeader = z.string().optional().describe("The organization's id. By default, your first.");

const idempotencyHeader = z
  .string()
  .min(1)
  .max(idempotencyLimits.keyChars)
  .optional()
  .describe(
    `A value of your choice, such as a UUID. For ${idempotencyLimits.keptHours} hours, the same request with the same key is not carried out again: it gets the first reply, with \`${REPLAYED_HEADER}: true\`.`,
  );

const headersOf = (operation: Operation) =>
  z.object({
    ...(operation.scope !== 'public' &&
      !operation.route.includes('{id}') && { [ORGANIZATION_HEADER]: organizationHeader }),
    ...(takesIdempotencyKey(operation) && { [IDEMPOTENCY_HEADER]: idempotencyHeader }),
  });

function routeOf(operation: Operation, tag: string): RouteConfig {
  const { route, summary, description = '', scope, query, patches } = operation;
  const [method = '', path = ''] = route.split(' ');
  const body = patches ? asPatch(patches) : operation.body;
  return {
    method: method.toLowerCase() as RouteConfig['method'],
    path,
    operationId: route
      .toLowerCase()
      .replace('{id}', 'by id')
      .replace(/\W+(\w)/g, (_, letter: string) => letter.toUpperCase()),
    tags: [tag],
    summary,
    description: `${description} Needs ${scope === 'public' ? 'no credentials' : inWords(scope)}.`.trim(),
    security: securityOf(operation),
    request: {
      params: path.includes('{id}') ? z.object({ id: z.string() }) : undefined,
      query,
      headers: headersOf(operation),
      body: body && { content: json(body) },
    },
    responses: { ...successOf(operation), default: { description: 'An error', content: json(errorSchema) } },
  };
}

export function openApiDocument(origin: string) {
  const app = new OpenAPIHono();
  for (const [name, scheme] of Object.entries(securitySchemes)) {
    app.openAPIRegistry.registerComponent('securitySchemes', name, scheme);
  }
  for (const [tag, operations] of Object.entries(operationsByTag)) {
    for (const operation of operations) app.openAPIRegistry.registerPath(routeOf(operation, tag));
  }
  return app.getOpenAPI31Document({
    openapi: '3.1.0',
    info: { title: 'Postern', version, license: { name: 'MIT' } },
    servers: [{ url: `${origin}/api/v1` }],
  });
}
