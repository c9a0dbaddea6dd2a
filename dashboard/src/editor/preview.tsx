import { Code } from '~/ui/code.tsx';
import { JsonOrText } from '~/ui/json-tree.tsx';
import { Notice } from '~/ui/notice.tsx';
import { PreviewFrame, usePreview } from './sample.tsx';

function Result({ eventId, request }: { eventId: string; request: object }) {
  const { data, error } = usePreview(eventId, request);
  if (error) return <Notice tone="warn">{error.message}</Notice>;
  if (!data) return <Code> </Code>;
  if (data.error)
    return (
      <Notice tone="warn" title="It fails for this event">
        {data.error}
      </Notice>
    );
  if (data.filter?.pass) return <Notice tone="good" title="This event passes" />;
  if (data.filter) return <Notice title="This event is filtered out">{data.filter.reason}</Notice>;
  if (data.output === null) return <p className="text-muted">The sender's own bytes go out unchanged.</p>;
  if (data.output === '') return <p className="text-muted">It comes out empty for this event.</p>;
  return <JsonOrText text={data.truncated ? `${data.output}…` : data.output} />;
}

/** What a template, a format or a filter makes of the sample event. `request` is that of the preview route. */
export const Preview = ({ request }: { request: object }) => (
  <PreviewFrame>{(eventId) => <Result eventId={eventId} request={request} />}</PreviewFrame>
);
