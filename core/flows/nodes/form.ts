import { z } from 'zod';
import type { NodeType } from './node.ts';

/** A node's settings as JSON Schema, with their defaults, descriptions and marks: what a form or a table is made from. */
export const settingsForm = ({ settings }: NodeType) => z.toJSONSchema(settings, { unrepresentable: 'any' });
