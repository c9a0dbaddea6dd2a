import { z } from 'zod';
import { compileTemplate, problemOf } from './compile.ts';
import type { Landing } from './landings/index.ts';

export { TemplateError } from './errors.ts';
export { type Landing, landingFor } from './landings/index.ts';
export { hasPlaceholders } from './placeholders.ts';
export { render, type RenderOptions } from './render.ts';

/** What is wrong with a template, with line and column: the check on save. */
export const templateProblem = (source: string, landing: Landing) => problemOf(() => compileTemplate(source, landing));

export const templateSchema = (landing: Landing) =>
  z.string().superRefine((source, context) => {
    const problem = templateProblem(source, landing);
    if (problem) context.addIssue(problem);
  });
