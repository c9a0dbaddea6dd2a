import { useNavigate } from '@tanstack/react-router';
import { type ReactNode, useState } from 'react';
import type { Page } from '~core/api/common.ts';
import type { ColumnView, DataSource } from '~core/api/data-source.ts';
import type { View, ViewSettings } from '~core/api/view.ts';
import { rowLimits } from '~core/limits.ts';
import type { TableName } from '~core/rows/table.ts';
import { api } from '~/api/client.ts';
import { useResource } from '~/api/queries.ts';
import { SelectField } from '~/forms/choice-fields.tsx';
import { useField } from '~/forms/form.ts';
import { Labelled, Problem, Row } from '~/forms/labelled.tsx';
import { SubmitForm, useSubmission } from '~/forms/submit.tsx';
import { TextField } from '~/forms/text-fields.tsx';
import { Rows } from '~/forms/whole.tsx';
import { humanize } from '~/lib/format.ts';
import { Button } from '~/ui/button.tsx';
import { Dialog } from '~/ui/dialog.tsx';
import { Checkbox, Select } from '~/ui/inputs.tsx';
import { Notice } from '~/ui/notice.tsx';
import { Loaded } from '~/ui/states.tsx';
import { Conditions } from './conditions.tsx';

const Part = ({ title, hint, children }: { title: string; hint?: string; children: ReactNode }) => (
  <fieldset className="stack min-w-0 gap-2">
    <legend className="mb-1 font-medium">
      {title} {hint && <span className="ml-1 text-xs font-normal text-muted">{hint}</span>}
    </legend>
    {children}
  </fieldset>
);

function ColumnChoice({ columns }: { columns: ColumnView[] }) {
  const { value: chosen, set, problem } = useField<string[]>('columns');
  const isAll = chosen.length === columns.length;
  return (
    <Part title="Columns" hint="Only these are shown and sent.">
      <div className="grid max-h-48 gap-x-4 overflow-y-auto rounded-md border px-3 py-2 sm:grid-cols-2">
        {columns.map(({ name, type, inKey }) => (
          <Checkbox
            key={name}
            label={
              <>
                {name} <span className="text-xs text-muted">{`${type.toLowerCase()}${inKey ? ', key' : ''}`}</span>
              </>
            }
            checked={chosen.includes(name)}
            onChange={(on) => set(on ? [...chosen, name] : chosen.filter((each) => each !== name))}
          />
        ))}
      </div>
      <Problem>{problem}</Problem>
      <Button small className="w-fit" onClick={() => set(isAll ? [] : columns.map(({ name }) => name))}>
        {isAll ? 'Choose none' : 'Choose all'}
      </Button>
    </Part>
  );
}

interface FormProps {
  initial: (columns: string[]) => ViewSettings;
  action: string;
  save: (settings: ViewSettings) => Promise<unknown>;
  onClose: () => void;
}

function SettingsForm({ columns, initial, action, save, onClose }: FormProps & { columns: ColumnView[] }) {
  const names = columns.map(({ name }) => name);
  const form = useSubmission(initial(names), save);
  return (
    <SubmitForm form={form} action={action} onCancel={onClose}>
      <TextField name="name" label="Name" required />
      <ColumnChoice columns={columns} />
      <Part title="Saved filter" hint="Nobody sees or sends a row outside it.">
        <Conditions columns={columns} />
      </Part>
      <Part title="Saved sort">
        <Rows name="sort" what="sort" blank={{ column: names[0], direction: 'asc' }} most={rowLimits.sortColumns}>
          {(name, number) => (
            <div className="grid grid-cols-2 gap-2">
              <SelectField
                name={`${name}.column`}
                label={`Sort ${number}`}
                labelHidden
                choices={names.map((each) => [each, each])}
              />
              <SelectField
                name={`${name}.direction`}
                label={`Direction ${number}`}
                labelHidden
                choices={{ asc: 'Ascending', desc: 'Descending' }}
              />
            </div>
          )}
        </Rows>
      </Part>
    </SubmitForm>
  );
}

function TableForm({ sourceId, table, ...props }: FormProps & { sourceId: string; table: TableName }) {
  const query = useResource<Page<ColumnView>>(`/data-sources/${sourceId}/columns`, {
    table: table.name,
    schema: table.schema,
  });
  return <Loaded query={query}>{({ data }) => <SettingsForm columns={data} {...props} />}</Loaded>;
}

export function EditView({ view, onClose }: { view: View; onClose: () => void }) {
  const [{ id, name, columns, filter, sort, revision }] = useState(view);
  return (
    <Dialog title={`Edit ${name}`} shape="roomy" onClose={onClose}>
      <TableForm
        sourceId={view.dataSourceId}
        table={{ schema: view.schema, name: view.table }}
        initial={(existing) => ({ name, filter, sort, columns: columns.filter((each) => existing.includes(each)) })}
        action="Save"
        save={(settings) => api.patch(`/views/${id}`, settings, revision).then(onClose)}
        onClose={onClose}
      />
    </Dialog>
  );
}

export const tableLabel = ({ schema, name }: TableName) => (schema && schema !== 'public' ? `${schema}.${name}` : name);

export function NewView({ sources, first, onClose }: { sources: DataSource[]; first: string; onClose: () => void }) {
  const navigate = useNavigate();
  const [{ sourceId, label }, choose] = useState({ sourceId: first, label: '' });
  const query = useResource<Page<TableName>>(`/data-sources/${sourceId}/tables`);
  const tables = query.data?.data ?? [];
  const table = tables.find((each) => tableLabel(each) === label);
  async function save(settings: ViewSettings) {
    const place = { dataSourceId: sourceId, table: table?.name, schema: table?.schema };
    await navigate({ to: `/views/${(await api.post<View>('/views', { ...settings, ...place })).id}` });
  }
  return (
    <Dialog
      title="New view"
      about="The part of a table that members may browse and send."
      shape="roomy"
      onClose={onClose}
    >
      <Row>
        <Labelled label="Data source">
          {(control) => (
            <Select
              {...control}
              choices={sources.map(({ id, name }) => [id, name])}
              value={sourceId}
              onChange={(id) => choose({ sourceId: id, label: '' })}
            />
          )}
        </Labelled>
        <Labelled label="Table" problem={query.error?.message}>
          {(control) => (
            <Select
              {...control}
              choices={[
                ['', query.isPending ? 'Loading…' : 'Choose a table'],
                ...tables.map(tableLabel).map((each) => [each, each] as const),
              ]}
              value={label}
              onChange={(next) => choose({ sourceId, label: next })}
            />
          )}
        </Labelled>
      </Row>
      {query.data && tables.length === 0 && <Notice>This database has no table that Postern may read.</Notice>}
      {table && (
        <TableForm
          key={sourceId + label}
          sourceId={sourceId}
          table={table}
          initial={(columns) => ({ name: humanize(table.name), columns, filter: [], sort: [] })}
          action="Create view"
          save={save}
          onClose={onClose}
        />
      )}
    </Dialog>
  );
}
