import { Fragment, type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { commentOn, type FileDiff, isSameLine, lineName, type NumberedLine } from '../../src/views/file-diff.ts';
import { figure } from '../parts/basics.tsx';
import { type Comments, useComments } from '../review/drafts.ts';
import { Comment } from './comment.tsx';
import { useTokens } from './highlight.ts';
import type { Token } from './highlight-worker.ts';

const BLOCK_LINES = 100;
export const LINE_HEIGHT = 20;
/** A longer line is shown in part until it is asked for, since it can take seconds to lay out. */
const LONGEST_LINE = 5000;
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 30, PageUp: -30 };
const SIGNS = { added: '+', removed: '-', same: ' ', note: ' ', file: ' ' };

interface LinesProps {
  file: FileDiff;
  /** Every line is drawn at once, so that the browser's search and a screen reader reach it. */
  isEager: boolean;
  /** Where comments are kept. Without that, it takes none. */
  draft?: string;
}

/** A file's lines, however many. It is one stop for Tab, and the arrow keys go from line to line. */
export function Lines({ file: { path, lines }, isEager, draft }: LinesProps) {
  const element = useRef<HTMLDivElement>(null);
  const [moved, setCursor] = useState<number>();
  const cursor = moved ?? lines.findIndex(isCode);
  const blocks = useMemo(
    () =>
      Array.from({ length: Math.ceil(lines.length / BLOCK_LINES) }, (_, at) => ({
        start: at * BLOCK_LINES,
        own: lines.slice(at * BLOCK_LINES, (at + 1) * BLOCK_LINES),
      })),
    [lines],
  );
  const focus = (at: number) => {
    flushSync(() => setCursor(at));
    reveal(element.current?.querySelector('.gutter[tabindex="0"]'));
  };
  const step = (event: KeyboardEvent) => {
    const by = STEPS[event.key];
    if (by === undefined) return;
    const [first, last] = [lines.findIndex(isCode), lines.findLastIndex(isCode)];
    let to = Math.max(first, Math.min(last, cursor + by));
    while (lines[to]?.kind === 'note') to += Math.sign(by);
    event.preventDefault();
    focus(to);
  };

  const row = (line: NumberedLine, at: number, tokens?: Token[], comments?: Comments) => {
    const place = commentOn(path, line);
    const comment = isCode(line) ? comments?.all.find((one) => isSameLine(one, place)) : undefined;
    const numbers = (
      <>
        <span data-line={line.before} />
        <span data-line={line.now} />
      </>
    );
    return (
      <Fragment key={at}>
        <div className={line.kind}>
          {comments && isCode(line) ? (
            <button
              type="button"
              className="gutter"
              tabIndex={at === cursor ? 0 : -1}
              aria-label={`Comment on ${lineName(place)}`}
              onKeyDown={step}
              onClick={({ currentTarget }) => {
                flushSync(() => {
                  setCursor(at);
                  comments.put(comment ?? place);
                });
                reveal(currentTarget.parentElement?.nextElementSibling?.querySelector('textarea'));
              }}
            >
              {numbers}
            </button>
          ) : (
            <span className="gutter">{numbers}</span>
          )}
          <span className="sign">{SIGNS[line.kind]}</span>
          <Code text={line.text} tokens={tokens} />
        </div>
        {comments && comment && <Comment comment={comment} comments={comments} onLeave={() => focus(at)} />}
      </Fragment>
    );
  };

  return (
    <div ref={element} className="diff">
      {blocks.map(({ start, own }) => (
        <Block
          key={start}
          height={own.length * LINE_HEIGHT}
          isHeld={isEager || (moved !== undefined && cursor >= start && cursor < start + BLOCK_LINES)}
        >
          <Drawn path={path} lines={own} start={start} draft={draft} row={row} />
        </Block>
      ))}
    </div>
  );
}

const isCode = ({ kind }: NumberedLine) => kind !== 'note';

/** The focus alone would leave it beneath the bars that stay on the screen. */
function reveal(control: HTMLElement | null | undefined): void {
  control?.focus({ preventScroll: true });
  control?.scrollIntoView({ block: 'nearest' });
}

/** Far from the screen it is an empty box of the height that it last had. */
function Block({ height, isHeld, children }: { height: number; isHeld: boolean; children: ReactNode }) {
  const element = useRef<HTMLDivElement>(null);
  const [seen, setSeen] = useState({ isNear: false, height });
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => {
        const { isIntersecting: isNear = false, boundingClientRect: box } = entries.at(-1) ?? {};
        setSeen((last) => (last.isNear === isNear ? last : { isNear, height: box?.height || last.height }));
      },
      { rootMargin: '1000px 0px' },
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  const isDrawn = isHeld || seen.isNear;
  return (
    <div ref={element} style={isDrawn ? undefined : { height: seen.height }}>
      {isDrawn && children}
    </div>
  );
}

interface DrawnProps {
  path: string;
  lines: NumberedLine[];
  start: number;
  draft?: string;
  row(line: NumberedLine, at: number, tokens?: Token[], comments?: Comments): ReactNode;
}

/** Only lines that are drawn follow the comments, and only their own file's, so a key costs the same in any diff. */
function Drawn({ path, lines, start, draft, row }: DrawnProps) {
  const comments = useComments(draft ?? '', path);
  const tokens = useTokens(path, lines);
  return lines.map((line, at) => row(line, start + at, tokens.get(line), draft ? comments : undefined));
}

function Code({ text, tokens }: { text: string; tokens?: Token[] }) {
  const [most, setMost] = useState(LONGEST_LINE);
  return (
    <code>
      {tokens?.map(([part, className], at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the parts of a line have only their place.
        <span key={at} className={className}>
          {part}
        </span>
      )) ?? text.slice(0, most)}
      {text.length > most && (
        <button type="button" className="link" onClick={() => setMost(most * 10)}>
          … show more of this line ({figure(text.length - most)} characters left)
        </button>
      )}
    </code>
  );
}
