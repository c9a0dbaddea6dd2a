import { z } from 'zod';

export const jsonSchemaSchema = z.record(z.string(), z.unknown()).meta({ 'x-json-schema': true });
