import { validate } from '../api/validate.ts';
import { flowSchema } from './flow.ts';

type Sketch = { name: string; type: string; settings?: object; retry?: object };

/** Nodes in a row, each with its name in lower case as its id. */
export function row(...sketches: Sketch[]) {
  const nodes = sketches.map((sketch) => ({ id: sketch.name.toLowerCase().replaceAll(' ', '-'), ...sketch }));
  return { nodes, edges: nodes.map(({ id }, index) => ({ from: nodes[index - 1]?.id ?? 'webhook', to: id })) };
}

export const nodeOf = (type: string, settings: object, retry?: object) =>
  validate(flowSchema, row({ name: 'Node', type, settings, ...(retry && { retry }) })).nodes[0]!;

/** Why a flow is refused. */
export function refusalOf(flow: unknown): string | undefined {
  try {
    return void validate(flowSchema, flow);
  } catch (error) {
    return (error as Error).message;
  }
}
