// What keeps a flow from being saved, by node. The browser applies the same schema as the API.
import type { z } from 'zod';
import { pathText } from '~core/api/validate.ts';
import type { FieldProblem } from '~core/errors.ts';
import { type Flow, flowSchema } from '~core/flows/flow.ts';
import { sentence } from '~/lib/format.ts';
import { labelOf } from './settings/words.ts';

/** With a node, `path` is within it, as in `settings.url`. */
export interface FlowProblem extends FieldProblem {
  nodeId?: string;
}

function plainWords(issue: z.core.$ZodRawIssue) {
  if (issue.input === '' || issue.input === null || issue.input === undefined) return 'is required';
  if (issue.code === 'invalid_type') return `must be a ${issue.expected === 'int' ? 'whole number' : issue.expected}`;
  if (issue.code === 'too_small' && issue.origin === 'number') return `must be at least ${issue.minimum}`;
  if (issue.code === 'too_big' && issue.origin === 'number') return `must be at most ${issue.maximum}`;
  return undefined;
}

function messageOf(issue: z.core.$ZodIssue) {
  if (issue.code === 'invalid_type' && issue.expected === 'record') return 'must be a JSON object';
  return (issue.code === 'invalid_key' ? issue.issues[0]! : issue).message;
}

export const byNode = (flow: Flow, problems: FieldProblem[]) =>
  problems.map(({ path, message }): FlowProblem => {
    const [, index, inner = ''] = /^nodes\[(\d+)\]\.?(.*)$/s.exec(path) ?? [];
    const node = flow.nodes[Number(index)];
    if (!node) return { path, message: message.startsWith('must ') ? `the flow ${message}` : message };
    return { nodeId: node.id, path: inner, message: message.replace(` (in "${node.name}")`, '') };
  });

export function problemsOf(flow: Flow) {
  const issues = flowSchema.safeParse(flow, { error: plainWords }).error?.issues ?? [];
  return byNode(
    flow,
    issues.map((issue) => ({ path: pathText(issue.path), message: messageOf(issue) })),
  );
}

/** For where the field is not in sight. */
export function inFull(flow: Flow, { nodeId, path, message }: FlowProblem) {
  const type = flow.nodes.find(({ id }) => id === nodeId)?.type;
  const setting = /^settings\.(\w+)/.exec(path)?.[1];
  if (!type || !setting) return sentence(message);
  return `${labelOf(type, setting)}${/^(is|must|needs|can|cannot) /.test(message) ? '' : ':'} ${message}`;
}
