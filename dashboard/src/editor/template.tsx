import type { Completion } from '@codemirror/autocomplete';
import { useField } from '~/forms/form.ts';
import { type FieldProps, Labelled } from '~/forms/labelled.tsx';
import type { EditorProps } from './code-editor.tsx';
import { completing } from './completions.ts';
import { Editor } from './editor.tsx';
import { usePreview, useSample } from './sample.tsx';

interface Props extends Omit<EditorProps, 'complete'> {
  /** An expression without braces, as a filter's path is. */
  bare?: boolean;
  /** Offered beside the sample event's paths. `pathsOf` makes them from a value. */
  morePaths?: Completion[];
}

export function TemplateEditor({ bare = false, morePaths = [], ...editor }: Props) {
  const { paths } = useSample();
  return <Editor {...editor} complete={completing([...morePaths, ...paths], bare)} />;
}

function Outcome({ template }: { template: string }) {
  const { data, error } = usePreview(useSample().eventId, { template });
  const failure = error?.message ?? data?.error;
  if (failure) return <span className="block text-warn wrap-anywhere">{failure}</span>;
  if (!data) return null;
  return (
    <span className="block truncate">
      For the sample event: {data.output ? <code className="text-ink">{data.output}</code> : 'nothing'}
    </span>
  );
}

type TemplateFieldProps = FieldProps &
  Pick<Props, 'language' | 'lines' | 'placeholder' | 'bare' | 'morePaths'> & {
    /** Shows below it what it gives for the sample event. */
    showsOutcome?: boolean;
    /** What an empty field means, where that is not null. */
    blank?: '';
  };

/** Empty means null. */
export function TemplateField({ name, label, labelHidden, hint, showsOutcome, blank, ...editor }: TemplateFieldProps) {
  const { value, set, leave, problem } = useField<string | null>(name);
  const note =
    showsOutcome && value ? (
      <>
        {hint}
        <Outcome template={value} />
      </>
    ) : (
      hint
    );
  return (
    <Labelled label={label} labelHidden={labelHidden} hint={note} problem={problem}>
      {() => (
        <TemplateEditor
          {...editor}
          label={label}
          value={value ?? ''}
          invalid={problem !== undefined}
          onChange={(text) => set(text || (blank ?? null), { save: 'leave' })}
          onLeave={leave}
        />
      )}
    </Labelled>
  );
}
