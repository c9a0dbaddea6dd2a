import { z } from 'zod';
import type { CredentialType } from '../api/credential.ts';
import { isRecord } from '../api/patch.ts';
import type { TemplateKind } from '../templates/index.ts';
import { type FlowNode, typeOf } from './nodes/index.ts';

interface Marks {
  'x-template': TemplateKind;
  'x-credential': CredentialType[];
}

type Path = (string | number)[];
type Text = { path: Path; text: string; marks: Partial<Marks> };

function textsIn(schema: z.core.$ZodType, value: unknown, path: Path): Text[] {
  const members = (schemaOf: (key: string) => z.core.$ZodType | undefined) =>
    Object.entries(isRecord(value) ? value : {}).flatMap(([key, member]) => {
      const inner = schemaOf(key);
      return inner ? textsIn(inner, member, [...path, key]) : [];
    });

  if (schema instanceof z.ZodString) {
    return typeof value === 'string' ? [{ path, text: value, marks: (schema.meta() ?? {}) as Partial<Marks> }] : [];
  }
  if (schema instanceof z.ZodObject) return members((key) => schema.shape[key]);
  if (schema instanceof z.ZodRecord) return members(() => schema.valueType);
  if (schema instanceof z.ZodArray) {
    return Array.isArray(value) ? value.flatMap((item, index) => textsIn(schema.element, item, [...path, index])) : [];
  }
  if (schema instanceof z.ZodPipe) return textsIn(schema.out, value, path);
  return 'unwrap' in schema ? textsIn((schema as z.ZodOptional).unwrap(), value, path) : [];
}

/** The settings of a node that its schema marks, such as every template with its landing. */
export const markedSettings = <Mark extends keyof Marks>(node: FlowNode, mark: Mark) =>
  textsIn(typeOf(node).settings, node.settings, []).flatMap(({ path, text, marks }) => {
    const kind = marks[mark];
    return kind ? [{ path, text, kind: kind as Marks[Mark] }] : [];
  });
