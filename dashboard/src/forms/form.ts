import { createContext, use } from 'react';
import { isRecord } from '~core/api/patch.ts';
import type { FieldProblem } from '~core/errors.ts';

export interface EditOptions {
  /** When a form that saves itself does so: at once, or on leaving the field. */
  save?: 'now' | 'leave';
  /** Why the value cannot be sent as it stands. */
  problem?: string | undefined;
}

/** What fields need of a form, whether it saves itself or is submitted. Names are paths such as `retry.factor`. */
export interface Form<T = unknown> {
  values: T;
  problems: FieldProblem[];
  set: (name: string, value: unknown, options?: EditOptions) => void;
  /** The person has left the field, or has confirmed it with Enter. */
  leave: (name: string, isConfirmed?: boolean) => void;
  /** Only a form that saves itself has it. A list passes a function that applies its unconfirmed choice, or null. */
  holdChoice?: (apply: (() => void) | null) => void;
}

export const FormContext = createContext<Form | null>(null);

const stepsOf = (name: string) => name.split(/[.[\]]+/).filter(Boolean);

const child = (value: unknown, step: string): unknown =>
  Array.isArray(value) ? value[Number(step)] : isRecord(value) ? value[step] : undefined;

export const readPath = (value: unknown, name: string) => stepsOf(name).reduce(child, value);

/** Give the path as a list where a step is a user's own name, such as a header's, which may hold a dot. */
export function withPath<T>(object: T, path: string | string[], value: unknown): T {
  const [step = '', ...rest] = typeof path === 'string' ? stepsOf(path) : path;
  const next = rest.length > 0 ? withPath(child(object, step), rest, value) : value;
  return Array.isArray(object) ? (object.with(Number(step), next) as T) : { ...object, [step]: next };
}

export const isWithin = (path: string, name: string) =>
  path === name || path.startsWith(`${name}.`) || path.startsWith(`${name}[`);

export function useForm<T>() {
  const form = use(FormContext);
  if (!form) throw new Error('A field is outside a form.');
  return form as Form<T>;
}

/** One field of the form around it. */
export function useField<T>(name: string) {
  const form = useForm();
  const problems = form.problems.filter(({ path }) => isWithin(path, name));
  return {
    value: readPath(form.values, name) as T,
    problems,
    problem: problems[0]?.message,
    set: (value: T, options?: EditOptions) => form.set(name, value, options),
    leave: (isConfirmed?: boolean) => form.leave(name, isConfirmed),
  };
}
