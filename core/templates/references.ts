// `$("Node")`: which nodes a template reads, and where it may.
import { compileExpression, compileTemplate, problemOf } from './compile.ts';
import type { Expression } from './expression.ts';
import type { Landing } from './landings/index.ts';

/** Where a template is saved. Only a flow has nodes. */
export type Home = 'settings' | 'flow';

/** A landing, or an expression without braces. A schema carries it as `x-template`. */
export type TemplateKind = Landing | 'expression';

function nodesIn({ operand, calls }: Expression): string[] {
  const inner = calls.flatMap(({ args }) => args);
  if (operand.kind === 'group') inner.push(operand.inner);
  if (operand.kind === 'list') inner.push(...operand.items);
  if (operand.kind === 'object') inner.push(...operand.fields.map(([, field]) => field));
  return [...(operand.kind === 'node' ? [operand.name] : []), ...inner.flatMap(nodesIn)];
}

export const nodesReadBy = (source: string, kind: TemplateKind): string[] =>
  kind === 'expression'
    ? nodesIn(compileExpression(source))
    : compileTemplate(source, kind).placeholders.flatMap(({ expression }) => nodesIn(expression));

/** What is wrong with a template, with line and column: the check on save. */
export function templateProblem(source: string, kind: TemplateKind, home: Home = 'settings'): string | undefined {
  const problem = problemOf(() => nodesReadBy(source, kind));
  if (problem || home === 'flow') return problem;
  const [name] = nodesReadBy(source, kind);
  return name === undefined ? undefined : `$(${JSON.stringify(name)}) reads a node, which only a flow's templates can`;
}
