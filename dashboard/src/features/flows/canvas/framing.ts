import { useReactFlow, useReactFlowStoreApi, useViewportStore } from '@xyflow/react';
import { useEffect, useEffectEvent, useRef } from 'react';
import type { BoxNode } from './box.tsx';
import { BOX } from './layout.ts';

export const FIT = { maxZoom: 1, padding: 32 };
/** More would be too small to read. */
const MOST_BOXES_IN_VIEW = 10;

/** Shows the whole flow at first and whenever `fitKey` changes, and brings a newly selected box into view. */
export function useFraming(boxes: BoxNode[], fitKey: unknown) {
  const view = useReactFlow();
  const { viewportStore } = useReactFlowStoreApi();
  const isSized = useViewportStore(({ width }) => width > 0) && boxes.every(({ measured }) => measured);
  const selected = boxes.find((box) => box.selected);
  const fitted = useRef<{ fitKey: unknown }>(null);

  const frame = useEffectEvent(() => {
    if (!fitted.current || fitted.current.fitKey !== fitKey) {
      fitted.current = { fitKey };
      return view.fitView(FIT);
    }
    if (!selected) return undefined;
    const {
      width,
      height,
      transform: [left, top, zoom],
    } = viewportStore.getState();
    const [x, y] = [selected.position.x + BOX.width / 2, selected.position.y + BOX.height / 2];
    const fits = (at: number, size: number) => at > 0 && at < size;
    if (selected.dragging || (fits(left + x * zoom, width) && fits(top + y * zoom, height))) return undefined;
    return boxes.length > MOST_BOXES_IN_VIEW ? view.setCenter(x, y, { zoom }) : view.fitView(FIT);
  });
  useEffect(() => {
    if (isSized) void frame();
  }, [isSized, fitKey, selected?.id]);
}
