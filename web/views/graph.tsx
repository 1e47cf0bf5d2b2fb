import { memo, type PointerEvent, type RefObject, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { count, some } from '../../src/text/text.ts';
import type { GoalView } from '../../src/views/dashboard.ts';
import { type GraphView, graphViewOf } from '../../src/views/graph.ts';
import { BOX, type GraphLayout, type Point } from '../../src/views/graph-layout.ts';
import { type Address, adjust, href } from '../address.ts';
import { pathOf, useFetched } from '../api.ts';
import { Loading } from '../parts/basics.tsx';
import { Finder, markOf, useFound } from '../parts/finder.tsx';
import { Icon } from '../parts/icon.tsx';
import { countLooks, type Look, lookLabels, lookOf, StateIcon } from '../parts/state.tsx';
import { useSession } from '../session.ts';

const MARGIN = 24;
/** Of a graph with more boxes, only those in sight are drawn, and up to two tiles beyond each edge. */
const MOST_BOXES = 150;
const TILE = 200;
const ZOOM = { least: 0.1, readable: 0.75, most: 1.5, step: 1.25 };

const within = (zoom: number) => Math.min(ZOOM.most, Math.max(ZOOM.least, zoom));

export function Graph({ goal, params }: { goal: GoalView; params: Address['params'] }) {
  const view = useMemo(() => graphViewOf(goal.tasks), [goal.tasks]);
  // Boxes move only when the goal is edited.
  const shape = useMemo(
    () => JSON.stringify(goal.tasks.map(({ id, depends_on, after }) => [id, depends_on, after])),
    [goal.tasks],
  );
  const { data, error } = useFetched<GraphLayout>(
    pathOf('layout', { goal: goal.goal }),
    `${useSession().isLive}${shape}`,
  );
  return data ? <Drawing goal={goal} view={view} layout={data} params={params} /> : <Loading error={error} />;
}

interface DrawingProps {
  goal: GoalView;
  view: GraphView;
  layout: GraphLayout;
  params: Address['params'];
}

function Drawing({ goal, view, layout, params }: DrawingProps) {
  const scroller = useRef<HTMLElement>(null);
  const found = useFound(goal.tasks, params);
  const [fitted, setFitted] = useState<number>();
  const zoom = fitted && within(Number(params.zoom) || fitted);
  const [pointed, setPointed] = useState<string>();
  const { width, height } = layout;
  const fit = () => {
    const { clientWidth = width, clientHeight = height } = scroller.current ?? {};
    return Math.min(1.15, (clientWidth - 2 * MARGIN) / width, (clientHeight - 2 * MARGIN) / height);
  };

  /** The point of the graph that is to be in the middle, once the zoom has changed. */
  const centre = useRef<{ x: number; y: number }>(undefined);
  const zoomTo = (next: number) => {
    const { scrollLeft = 0, scrollTop = 0, clientWidth = 0, clientHeight = 0 } = scroller.current ?? {};
    if (zoom) centre.current = { x: (scrollLeft + clientWidth / 2) / zoom, y: (scrollTop + clientHeight / 2) / zoom };
    adjust({ zoom: within(next).toFixed(3) });
  };
  const sought = found.current?.id;
  useLayoutEffect(() => {
    const node = layout.nodes.find(({ id }) => id === sought);
    if (node) centre.current = { x: node.x + BOX.width / 2, y: node.y + BOX.height / 2 };
  }, [layout, sought]);
  useLayoutEffect(() => {
    const [box, point] = [scroller.current, centre.current];
    if (zoom === undefined) {
      const first = layout.nodes.find(({ id }) => id === view.criticalPath[0]);
      centre.current ??= first && { x: first.x + BOX.width, y: first.y + BOX.height };
      setFitted(Math.max(ZOOM.readable, fit()));
    } else if (box && point) {
      box.scrollTo(point.x * zoom - box.clientWidth / 2, point.y * zoom - box.clientHeight / 2);
      centre.current = undefined;
    }
  });
  const drag = ({ buttons, pointerType, movementX, movementY }: PointerEvent) =>
    buttons === 1 && pointerType === 'mouse' && scroller.current?.scrollBy(-movementX, -movementY);

  const tasks = useMemo(() => new Map(goal.tasks.map((task) => [task.id, task])), [goal.tasks]);
  const next = useMemo(() => new Map(view.criticalPath.map((id, at, path) => [id, path[at + 1]])), [view]);
  const scale = zoom ?? 1;
  const places = useMemo(() => new Map(layout.nodes.map((node) => [node.id, node])), [layout]);
  const sight = useSight(scroller, zoom);
  const isDrawn = (a: Point | undefined, b = a) =>
    places.size <= MOST_BOXES ||
    (a &&
      b &&
      sight &&
      Math.max(a.x, b.x) + BOX.width >= sight.left &&
      Math.min(a.x, b.x) <= sight.right &&
      Math.max(a.y, b.y) + BOX.height >= sight.top &&
      Math.min(a.y, b.y) <= sight.bottom);
  return (
    <div className="card tall">
      <Finder found={found} />
      <div className="toolbar">
        <p className="grow quiet clamp path">
          <b>Critical path</b> {some(view.criticalPath, 8).replaceAll(', ', ' → ') || 'none'}
        </p>
        <div className="buttons">
          <button type="button" aria-label="Zoom out" onClick={() => zoomTo(scale / ZOOM.step)}>
            <Icon name="minus" />
          </button>
          <button type="button" aria-label="Zoom in" onClick={() => zoomTo(scale * ZOOM.step)}>
            <Icon name="plus" />
          </button>
          <button type="button" onClick={() => zoomTo(fit())}>
            Fit
          </button>
        </div>
      </div>
      <section
        ref={scroller}
        className="graph"
        aria-label={`Graph of ${count(tasks.size, 'task')}`}
        onPointerMove={drag}
      >
        <div style={{ width: width * scale, height: height * scale, padding: MARGIN }}>
          <div className="drawing" style={{ width, height, scale }}>
            <svg width={width} height={height} aria-hidden>
              {['plain', 'critical', 'pointed'].map((kind) => (
                <marker
                  key={kind}
                  id={kind}
                  viewBox="0 0 8 8"
                  refX="7"
                  refY="4"
                  markerWidth="7"
                  markerHeight="7"
                  markerUnits="userSpaceOnUse"
                >
                  <path d="M0 0 8 4 0 8Z" />
                </marker>
              ))}
              {layout.edges.map(({ from, to, kind, path }) => {
                if (!isDrawn(places.get(from), places.get(to))) return null;
                const tone = [from, to].includes(pointed ?? sought ?? '')
                  ? 'pointed'
                  : next.get(from) === to
                    ? 'critical'
                    : 'plain';
                return (
                  <path
                    key={`${from}\n${to}`}
                    className={`edge ${kind} ${tone}`}
                    d={path}
                    markerEnd={`url(#${tone})`}
                  />
                );
              })}
            </svg>
            {layout.nodes.map(({ id, x, y }) => {
              const task = isDrawn({ x, y }) && tasks.get(id);
              const box = task && { id, x, y, title: task.title, look: lookOf(task), isCritical: next.has(id) };
              return box && <Box key={id} {...box} mark={markOf(found, id)} onPoint={setPointed} />;
            })}
          </div>
        </div>
      </section>
      <p className="legend foot">
        {countLooks(goal.tasks).map(([look]) => (
          <span key={look} className={look}>
            <Icon name={look} />
            {lookLabels[look]}
          </span>
        ))}
        <span>
          <i className="stroke critical" /> Critical path
        </span>
        {view.edges.some(({ kind }) => kind === 'after') && (
          <span>
            <i className="stroke after" /> Only comes after
          </span>
        )}
      </p>
    </div>
  );
}

/** The part of the graph that is in sight, in its own units. It changes only when a whole tile has gone by. */
function useSight(scroller: RefObject<HTMLElement | null>, zoom: number | undefined) {
  const [sight, setSight] = useState<Record<'left' | 'right' | 'top' | 'bottom', number>>();
  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box || zoom === undefined) return;
    const edge = (pixels: number, tiles: number) => ((Math.floor(pixels / TILE) + tiles) * TILE) / zoom;
    const look = () => {
      const { scrollLeft: x, scrollTop: y, clientWidth, clientHeight } = box;
      const now = {
        left: edge(x, -1),
        right: edge(x + clientWidth, 2),
        top: edge(y, -1),
        bottom: edge(y + clientHeight, 2),
      };
      setSight((last) => (JSON.stringify(last) === JSON.stringify(now) ? last : now));
    };
    const resizing = new ResizeObserver(look);
    resizing.observe(box);
    box.addEventListener('scroll', look);
    look();
    return () => {
      resizing.disconnect();
      box.removeEventListener('scroll', look);
    };
  }, [scroller, zoom]);
  return sight;
}

interface BoxProps {
  id: string;
  title: string;
  x: number;
  y: number;
  look: Look;
  isCritical: boolean;
  mark: string;
  onPoint(id: string | undefined): void;
}

const Box = memo(({ id, title, x, y, look, isCritical, mark, onPoint }: BoxProps) => (
  <a
    className={`node ${look} ${isCritical ? 'critical' : ''} ${mark}`}
    href={href('task', { id })}
    title={title}
    style={{ left: x, top: y, ...BOX }}
    draggable={false}
    onPointerEnter={() => onPoint(id)}
    onPointerLeave={() => onPoint(undefined)}
    onFocus={() => onPoint(id)}
    onBlur={() => onPoint(undefined)}
  >
    <StateIcon look={look} />
    <span className="grow clamp">
      <b>{id}</b> {title}
    </span>
    {isCritical && <span className="unseen">, on the critical path</span>}
  </a>
));
