import { OpenAPIHono, type RouteConfig } from '@hono/zod-openapi';
import { z } from 'zod';
import { errorSchema } from '../../core/api/common.ts';
import { version } from '../../package.json';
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
    description: `${description} Needs the scope \`${scope}\`.`.trim(),
    security: [{ apiKey: [scope] }],
    request: {
      params: path.includes('{id}') ? z.object({ id: z.string() }) : undefined,
      query,
      body: body && { content: json(body) },
    },
    responses: { ...successOf(operation), default: { description: 'An error', content: json(errorSchema) } },
  };
}

export function openApiDocument(origin: string) {
  const app = new OpenAPIHono();
  app.openAPIRegistry.registerComponent('securitySchemes', 'apiKey', { type: 'http', scheme: 'bearer' });
  for (const [tag, operations] of Object.entries(operationsByTag)) {
    for (const operation of operations) app.openAPIRegistry.registerPath(routeOf(operation, tag));
  }
  return app.getOpenAPI31Document({
    openapi: '3.1.0',
    info: { title: 'Postern', version, license: { name: 'MIT' } },
    servers: [{ url: `${origin}/api/v1` }],
  });
}
