import { Check, Copy } from 'lucide-react';
import { useState } from 'react';
import { IconButton } from './button.tsx';
import { Notice } from './notice.tsx';
import { toast } from './toast.tsx';

export async function copy(text: string) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    toast('The browser did not allow copying. It does so only over https or on localhost.', 'bad');
    return false;
  }
}

export function CopyButton({ text, what }: { text: string; what: string }) {
  const [copied, setCopied] = useState(false);
  async function run() {
    setCopied(await copy(text));
    setTimeout(() => setCopied(false), 1500);
  }
  return (
    <IconButton icon={copied ? Check : Copy} label={copied ? 'Copied' : `Copy ${what}`} onClick={() => void run()} />
  );
}

/** A value within a line of text. */
export const Copyable = ({ text, what }: { text: string; what: string }) => (
  <span className="-my-1 inline-flex max-w-full items-center gap-0.5">
    <code title={text} className="truncate select-all">
      {text}
    </code>
    <CopyButton text={text} what={what} />
  </span>
);

/** A value in a box of its own. */
export const CopyBox = ({ text, what }: { text: string; what: string }) => (
  <div className="flex items-center gap-1 rounded-md border bg-sunken py-0.5 pr-0.5 pl-2.5">
    <code className="min-w-0 flex-1 py-1 break-all select-all">{text}</code>
    <CopyButton text={text} what={what} />
  </div>
);

export const ShownOnce = ({ text, what, children }: { text: string; what: string; children?: string }) => (
  <div className="stack gap-2">
    <Notice tone="accent" title={`Copy this ${what} now. It is not shown again.`}>
      {children}
    </Notice>
    <CopyBox text={text} what={what} />
  </div>
);
