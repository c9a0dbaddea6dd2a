import { MASK } from '../secrets/mask.ts';
import type { Flow } from './flow.ts';
import { replaceKeys } from './keys.ts';

export const maskFlow = (flow: Flow): Flow => ({
  ...flow,
  nodes: flow.nodes.map((node) =>
    node.type === 'http' ? { ...node, settings: replaceKeys(node.settings, () => MASK) } : node,
  ),
});
