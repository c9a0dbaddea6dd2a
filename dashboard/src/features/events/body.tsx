import { useQuery } from '@tanstack/react-query';
import { Download, Terminal } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { Bytes } from '~core/bytes.ts';
import type { HeaderMap } from '~core/ingress/call.ts';
import { KiB, MiB } from '~core/units.ts';
import { apiUrl, request } from '~/api/client.ts';
import { formatBytes } from '~/lib/format.ts';
import { Button, buttonClass } from '~/ui/button.tsx';
import { Code } from '~/ui/code.tsx';
import { copy, CopyButton } from '~/ui/copy.tsx';
import { Segments } from '~/ui/inputs.tsx';
import { JsonTree, structureOf } from '~/ui/json-tree.tsx';
import { Loaded } from '~/ui/states.tsx';
import { toast } from '~/ui/toast.tsx';
import { hexDump, textOfBody } from './bytes.ts';
import { curlCommand, type StoredRequest } from './curl.ts';

const LOADED_UNASKED_BYTES = 2 * MiB;
const SHOWN_AT_FIRST = 32 * KiB;
const NO_HEADERS: HeaderMap = {};

interface Props {
  /** The route of the exact bytes. */
  path: string;
  sizeBytes?: number;
  /** The request that brought them. */
  came?: StoredRequest;
}

const DownloadLink = ({ path }: Props) => (
  <a href={apiUrl(path)} download className={buttonClass({ small: true })}>
    <Download className="size-3.5" /> Download
  </a>
);

function Views({ bytes, path, came }: Props & { bytes: Bytes }) {
  const headers = came?.headers ?? NO_HEADERS;
  const text = useMemo(() => textOfBody(bytes, headers), [bytes, headers]);
  const tree = useMemo(() => structureOf(text ?? ''), [text]);
  const views = {
    ...(tree !== undefined && { tree: 'JSON' }),
    ...(text !== undefined && { text: 'Text' }),
    hex: 'Hex',
  };
  const [view, setView] = useState(Object.keys(views)[0] ?? 'hex');
  const [shown, setShown] = useState(SHOWN_AT_FIRST);
  const length = view === 'tree' ? 0 : view === 'text' ? (text?.length ?? 0) : bytes.length;
  const copyCurl = async (sent: StoredRequest) =>
    (await copy(curlCommand(sent, bytes))) && toast('Copied, without masked credentials.');
  return (
    <div className="stack gap-2">
      <div className="flex flex-wrap items-center gap-1.5">
        <Segments label="Show the body as" choices={views} value={view} onChange={setView} />
        <div className="ml-auto flex items-center gap-1.5">
          {text && <CopyButton text={text} what="the body" />}
          {came && (
            <Button small icon={Terminal} onClick={() => void copyCurl(came)}>
              Copy as curl
            </Button>
          )}
          <DownloadLink path={path} />
        </div>
      </div>
      {bytes.length === 0 && <p className="text-muted">The body is empty.</p>}
      {view === 'tree' && tree !== undefined && <JsonTree value={tree} />}
      {view === 'text' && text && <Code>{text.slice(0, shown)}</Code>}
      {view === 'hex' && length > 0 && <Code className="whitespace-pre!">{hexDump(bytes.subarray(0, shown))}</Code>}
      {shown < length && (
        <Button small variant="ghost" onClick={() => setShown(shown * 4)}>
          This is the first {Math.max(1, Math.floor((100 * shown) / length))}%. Show more
        </Button>
      )}
    </div>
  );
}

export function Body({ sizeBytes = 0, ...props }: Props) {
  const [wanted, want] = useState(sizeBytes <= LOADED_UNASKED_BYTES);
  const body = useQuery({
    queryKey: [props.path],
    queryFn: async ({ signal }) => new Uint8Array(await (await request('GET', props.path, { signal })).arrayBuffer()),
    enabled: wanted,
    staleTime: 'static',
    gcTime: 0,
  });
  if (wanted) return <Loaded query={body}>{(bytes) => <Views bytes={bytes} {...props} />}</Loaded>;
  return (
    <div className="flex flex-wrap items-center gap-2">
      <p className="flex-1 text-muted">This body has {formatBytes(sizeBytes)}.</p>
      <Button small onClick={() => want(true)}>
        Show it
      </Button>
      <DownloadLink path={props.path} />
    </div>
  );
}
