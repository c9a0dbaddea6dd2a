import { z } from 'zod';
import { type Home, type TemplateKind, templateProblem } from './references.ts';

export const templateSchema = (kind: TemplateKind, home?: Home, text = z.string()) =>
  text
    .superRefine((source, context) => {
      const problem = templateProblem(source, kind, home);
      if (problem) context.addIssue(problem);
    })
    .meta({ 'x-template': kind });
