// The records that pass between steps. A step stores one only if it changed it, so they are found by walking back.
import type { Flow } from '../flows/flow.ts';
import type { Payload } from '../payloads/payload.ts';
import { isObject, parseJson, type Value, valueAt } from '../payloads/value.ts';
import { TemplateError } from '../templates/errors.ts';
import { START_NAME } from '../templates/scope.ts';
import type { Input, Step } from './state.ts';

/** What a flow starts with. `_meta` is Postern's to write, so whatever the body has under that name is dropped. */
export function firstRecordOf(payload: Payload): Value {
  const parsed = payload.parse();
  if (!parsed.ok) throw new TemplateError(parsed.reason);
  const { value } = parsed;
  if (!isObject(value) || !Object.hasOwn(value, '_meta')) return value;
  return Object.fromEntries(Object.entries(value).filter(([key]) => key !== '_meta'));
}

/** Stands for the result of an effect that happened, but whose result found no room. */
export const NOT_KEPT = '{"notKept":"It was over the limit on output."}';

export class Trail {
  readonly #records = new Map<number, Value>();

  constructor(
    private readonly steps: ReadonlyMap<number, Step>,
    private readonly event: () => Value,
  ) {}

  /** Throws a `TemplateError` if it is the event's, and that cannot be parsed. */
  recordAt({ parent, item }: Input): Value {
    const whole = this.#records.get(parent) ?? this.#read(parent);
    this.#records.set(parent, whole);
    return item === null ? whole : (valueAt(whole, [item]) ?? null);
  }

  #read(number: number): Value {
    const step = this.steps.get(number);
    if (!step) return this.event();
    return step.record === null ? this.recordAt(step) : parseJson(step.record);
  }

  /** No step on the way has changed the event's record. */
  isEventAt({ parent, item }: Input): boolean {
    const step = this.steps.get(parent);
    return item === null && (!step || (step.record === null && this.isEventAt(step)));
  }

  /** What a step gave: its result, or else the record that it passed on. */
  outputAt(input: Input): Value {
    const result = input.item === null ? this.steps.get(input.parent)?.result : null;
    return result ? parseJson(result) : this.recordAt(input);
  }

  /**
   * The output of the flow's node with this name, on the way to `input`. Nothing if the way did not pass it.
   * Steps are matched by id, since the node may have been renamed after it ran.
   */
  outputOf(flow: Flow, nodeName: string, input: Input): Value | undefined {
    const step = this.steps.get(input.parent);
    if (!step) return nodeName === START_NAME ? this.recordAt(input) : undefined;
    const isIt = flow.nodes.some(({ id, name }) => id === step.nodeId && name === nodeName);
    if (!isIt) return this.outputOf(flow, nodeName, step);
    if (step.result === NOT_KEPT) throw new TemplateError(`the result of "${nodeName}" was over the limit on output`);
    return this.outputAt(input);
  }
}
