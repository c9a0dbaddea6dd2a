export { TemplateError } from './errors.ts';
export { type Landing, landingFor } from './landings/index.ts';
export { hasPlaceholders } from './placeholders.ts';
export { type Home, type TemplateKind, templateProblem } from './references.ts';
export { render, renderValue } from './render.ts';
