import type { z } from 'zod';
import type { PrincipalContext, RequestContext } from '../auth/context.ts';
import type { Permission } from '../auth/principal.ts';

type Scope = Permission | 'public';

interface Definition<Needs extends Scope, Query extends z.ZodObject, Body extends z.ZodType, Result extends z.ZodType> {
  /** As in `GET /webhooks/{id}`. */
  route: `${'GET' | 'POST' | 'PATCH' | 'DELETE'} /${string}`;
  summary: string;
  description?: string;
  scope: Needs;
  /** Its name in the audit log, if the route does not make a good one. Null if it changes nothing. */
  action?: string | null;
  query?: Query;
  body?: Body;
  /** For a PATCH: the settings that its body changes some of. They are checked once merged. */
  patches?: z.ZodType;
  /** Hands over the body's numbers as they were written. */
  keepsDigits?: true;
  /** Without this or `produces`, the answer is a 204. */
  response?: Result;
  /** The content type of a `Response` that the handler makes itself. */
  produces?: string;
  status?: 201 | 202;
  handle(
    context: (Needs extends 'public' ? RequestContext : PrincipalContext) & {
      query: z.output<Query>;
      body: z.output<Body>;
    },
  ): Promise<z.output<Result> | Response>;
}

export type Operation = Definition<Scope, z.ZodObject, z.ZodType, z.ZodType>;

/** Schema, permission and handler of one route. The OpenAPI document is made from these. */
export const operation = <
  Needs extends Scope,
  Query extends z.ZodObject,
  Body extends z.ZodType = z.ZodRecord<z.ZodString, z.ZodUnknown>,
  Result extends z.ZodType = z.ZodVoid,
>(
  definition: Definition<Needs, Query, Body, Result>,
) => definition as unknown as Operation;
