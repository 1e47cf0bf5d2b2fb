// Written by `tillgreen canvas`, and written again as work goes on, so edits here are lost.
// `tillgreen canvas --off` ends that.
import {
  Callout,
  Code,
  H1,
  H2,
  H3,
  Pill,
  Row,
  Stack,
  Stat,
  Table,
  Text,
  useCanvasState,
  useHostTheme,
} from 'cursor/canvas';

type State = 'pending' | 'running' | 'checking' | 'review' | 'done' | 'blocked' | 'skipped';
type Look = 'preparing' | 'working' | 'checking' | 'failed' | 'waiting';

interface Data {
  project: string;
  written: string;
  goal: Goal | null;
  sources: Source[];
}

interface Goal {
  title: string;
  state: string;
  facts: string;
  detail: string;
  done: string;
  rounds: string;
  cost: string;
  evidence: string[];
  shares: { state: State; count: number }[];
  signs: Record<State, string>;
  openQuestions: number;
  questions: { id: string; title: string; text: string; options: string }[];
  tasks: { id: string; title: string; state: State; note: string; facts: string }[];
  moreTasks: number;
  graphs: Graph[];
  timeline: Timeline | null;
}

interface Graph {
  width: number;
  height: number;
  box: { width: number; height: number };
  nodes: { name: string; title: string; tip: string; state: State; x: number; y: number }[];
  edges: { path: string; dashed: boolean; critical: boolean }[];
  note: string;
}

interface Timeline {
  note: string;
  ticks: { left: number; label: string }[];
  lanes: { worker: number; bars: { look: Look; task: string; took: string; left: number; width: number }[] }[];
}

interface Source {
  key: string;
  label: string;
  facts: string;
  discrepancies: string[];
  counts: { kind: string; count: number; failed: number }[];
  files: { path: string; edits: number; failed: number }[];
  moreFiles: number;
  events: Happening[];
  failures: Happening[];
  failureCount: number;
}

interface Happening {
  time: string;
  kind: string;
  who: string;
  text: string;
  failed: boolean;
  output: string;
}

declare const data: Data;

const LIGHT = {
  green: '#17702f',
  red: '#bd2130',
  blue: '#0b5cc4',
  violet: '#7a3ec2',
  amber: '#8a5a00',
  quiet: '#59636e',
};
const DARK = {
  green: '#62d07c',
  red: '#ff8d88',
  blue: '#7db7ff',
  violet: '#c7a3ff',
  amber: '#e8b84b',
  quiet: '#9ba5b1',
};

function useColours() {
  const { kind, text, bg } = useHostTheme();
  const inks = /light/i.test(kind) ? LIGHT : DARK;
  const { green, red, blue, violet, amber, quiet } = inks;
  return {
    ...inks,
    text: text.primary,
    panel: bg.elevated,
    line: `${quiet}55`,
    of: { pending: quiet, skipped: quiet, running: blue, checking: violet, review: amber, done: green, blocked: red },
    stripes: `repeating-linear-gradient(135deg, ${red} 0 2px, ${red}44 2px 4px)`,
  };
}

export default function Tillgreen() {
  const { text } = useColours();
  const { goal, sources } = data;
  return (
    <div style={{ color: text, fontSize: 13, overflowWrap: 'break-word' }}>
      <Stack gap={28}>
        {goal ? <Progress goal={goal} /> : <NoGoal />}
        {goal && goal.graphs.length > 0 && <TaskGraph goal={goal} />}
        {goal?.timeline && <Lanes timeline={goal.timeline} />}
        {goal && <Tasks goal={goal} />}
        <Activity sources={sources} />
        <Quiet text={`tillgreen · ${data.project} · written ${data.written}`} />
      </Stack>
    </div>
  );
}

function Quiet({ text }: { text: string }) {
  return text === '' ? null : (
    <Text tone="secondary" size="small">
      {text}
    </Text>
  );
}

function NoGoal() {
  return (
    <Stack gap={6}>
      <H1>{data.project}</H1>
      <Text tone="secondary">
        No goal has run here yet. <Code>tillgreen run GOAL</Code> starts one.
      </Text>
    </Stack>
  );
}

function Progress({ goal }: { goal: Goal }) {
  const { of } = useColours();
  return (
    <Stack gap={14}>
      <Stack gap={4}>
        <H1>{goal.title}</H1>
        <Text tone="secondary">
          <b>{goal.state}</b>
          {goal.facts && ` · ${goal.facts}`}
        </Text>
        <Quiet text={goal.detail} />
      </Stack>
      <Row gap={36} wrap>
        <Stat value={goal.done} label="Tasks done" tone={goal.state === 'done' ? 'success' : undefined} />
        <Stat value={goal.rounds} label="Rounds" />
        <Stat value={goal.cost} label="Cost" />
        <Stat value={goal.openQuestions} label="Open questions" tone={goal.openQuestions > 0 ? 'warning' : undefined} />
      </Row>
      <Stack gap={6}>
        <div style={{ display: 'flex', gap: 2, height: 8 }}>
          {goal.shares.map(({ state, count }) => {
            const opacity = state === 'pending' || state === 'skipped' ? 0.3 : 1;
            return (
              <div key={state} style={{ flex: `${count} 0 4px`, borderRadius: 2, background: of[state], opacity }} />
            );
          })}
        </div>
        <Row gap={14} wrap>
          {goal.shares.map(({ state, count }) => (
            <span key={state} style={{ color: of[state] }}>{`${goal.signs[state]} ${count} ${state}`}</span>
          ))}
        </Row>
        {goal.evidence.map((line) => (
          <Quiet key={line} text={line} />
        ))}
      </Stack>
      {goal.questions.map(({ id, title, text, options }) => (
        <div key={id}>
          <Callout tone="warning" title={title}>
            <Stack gap={4}>
              <Text>{text}</Text>
              <Quiet text={options && `Options: ${options}`} />
              <Text>
                <Code>{`tillgreen answer ${id} "…"`}</Code>
              </Text>
            </Stack>
          </Callout>
        </div>
      ))}
      {goal.openQuestions > goal.questions.length && <Quiet text="tillgreen questions lists the other questions." />}
    </Stack>
  );
}

function TaskGraph({ goal: { graphs, signs } }: { goal: Goal }) {
  const [wide, setWide] = useCanvasState('wide-graph', false);
  const graph = graphs[wide ? graphs.length - 1 : 0];
  const { of, text, quiet, panel } = useColours();
  const { width, height, box } = graph;
  const frame = { x: 1, y: 1, width: box.width - 2, height: box.height - 2, rx: 6 };
  return (
    <Stack gap={8}>
      <H2>Task graph</H2>
      {graphs.length > 1 && (
        <Row gap={6} wrap>
          <Pill size="sm" active={!wide} onClick={() => setWide(false)}>
            Around the work
          </Pill>
          <Pill size="sm" active={wide} onClick={() => setWide(true)}>{`${graphs[1].nodes.length} tasks`}</Pill>
        </Row>
      )}
      <div style={{ overflowX: 'auto' }}>
        <svg
          role="img"
          aria-label="Which task waits for which"
          viewBox={`0 0 ${width} ${height}`}
          style={{ display: 'block', width: '100%', minWidth: width * 0.75, maxWidth: width, fontSize: 11.5 }}
        >
          <marker
            id="tip"
            markerUnits="userSpaceOnUse"
            markerWidth={8}
            markerHeight={8}
            refX={7}
            refY={4}
            orient="auto"
          >
            <path d="M0 0L8 4L0 8z" fill={quiet} />
          </marker>
          {graph.edges.map(({ path, dashed, critical }) => (
            <path
              key={path}
              d={path}
              fill="none"
              stroke={critical ? text : quiet}
              strokeWidth={critical ? 2.4 : 1}
              strokeDasharray={dashed ? '3 4' : undefined}
              markerEnd="url(#tip)"
            />
          ))}
          {graph.nodes.map(({ name, title, tip, state, x, y }) => (
            <svg key={`${x} ${y}`} role="img" x={x} y={y} width={box.width} height={box.height}>
              <title>{tip}</title>
              <rect {...frame} fill={panel} />
              <rect
                {...frame}
                fill={state === 'pending' ? 'none' : `${of[state]}1f`}
                stroke={of[state]}
                strokeDasharray={state === 'pending' ? '4 3' : undefined}
              />
              <text x={9} y={17} fill={of[state]} fontWeight={700}>{`${signs[state]} ${name}`}</text>
              <text x={9} y={33} fill={text}>
                {title}
              </text>
            </svg>
          ))}
        </svg>
      </div>
      <Quiet text={graph.note} />
    </Stack>
  );
}

const LOOKS: Record<Look, string> = {
  preparing: 'preparing',
  working: 'agent at work',
  checking: 'checks',
  failed: 'checks that failed',
  waiting: 'waiting',
};

function Lanes({ timeline }: { timeline: Timeline }) {
  const { blue, green, quiet, line, stripes } = useColours();
  const paint = {
    preparing: { height: 4, background: quiet },
    working: { height: 22, background: `${blue}2e`, boxShadow: `inset 0 0 0 1px ${blue}`, borderRadius: 3 },
    checking: { height: 12, background: green },
    failed: { height: 22, minWidth: 4, background: stripes },
    waiting: { height: 1, background: line },
  };
  const lane = { position: 'relative', display: 'flex', alignItems: 'center', flex: 1, height: 22 } as const;
  const bar = { position: 'absolute', minWidth: 1, overflow: 'hidden', textAlign: 'center' } as const;
  return (
    <Stack gap={8}>
      <H2>Timeline</H2>
      <div style={{ overflowX: 'auto' }}>
        <div style={{ display: 'grid', gap: 5, minWidth: 360, fontSize: 11, lineHeight: '22px', whiteSpace: 'nowrap' }}>
          {timeline.lanes.map(({ worker, bars }) => (
            <div key={worker} style={{ display: 'flex', paddingRight: 4 }}>
              <span style={{ width: 64 }}>{`Worker ${worker}`}</span>
              <div style={lane}>
                {bars.map(({ look, task, took, left, width }, at) => (
                  <div
                    key={String(at)}
                    title={`${task && `${task}: `}${LOOKS[look]}, ${took}`}
                    style={{ ...bar, left: `${left}%`, width: `${width}%`, ...paint[look] }}
                  >
                    {look === 'working' && width > 1.2 * task.length ? task : ''}
                  </div>
                ))}
              </div>
            </div>
          ))}
          <div
            style={{
              ...lane,
              margin: '0 4px 0 64px',
              overflow: 'hidden',
              color: quiet,
              borderTop: `1px solid ${line}`,
            }}
          >
            {timeline.ticks.map(({ left, label }) => (
              <span
                key={left}
                style={{ position: 'absolute', left: `${left}%`, paddingLeft: 4, borderLeft: `1px solid ${line}` }}
              >
                {left < 86 ? label : ''}
              </span>
            ))}
          </div>
        </div>
      </div>
      <Row gap={14} wrap>
        {(Object.keys(LOOKS) as Look[]).map((look) => (
          <span key={look} style={{ display: 'flex', alignItems: 'center', gap: 5, color: quiet, fontSize: 12 }}>
            <span style={{ ...paint[look], width: 18, maxHeight: 14 }} />
            {LOOKS[look]}
          </span>
        ))}
      </Row>
      <Quiet text={timeline.note} />
    </Stack>
  );
}

function Tasks({ goal }: { goal: Goal }) {
  const { of } = useColours();
  const rows = goal.tasks.map(({ id, title, state, note, facts }) => [
    <span key="state" style={{ color: of[state], whiteSpace: 'nowrap' }}>{`${goal.signs[state]} ${state}`}</span>,
    <div key="task" style={{ overflowWrap: 'anywhere' }}>
      <b>{id}</b> {title}
      <Quiet text={note} />
    </div>,
    facts,
  ]);
  return (
    <Stack gap={8}>
      <H2>Tasks</H2>
      <Table headers={['State', 'Task', 'So far']} rows={rows} />
      {goal.moreTasks > 0 && <Quiet text={`And ${goal.moreTasks} more, which tillgreen report lists.`} />}
    </Stack>
  );
}

function Activity({ sources }: { sources: Source[] }) {
  const [picked, pick] = useCanvasState('source', '');
  const source = sources.find(({ key }) => key === picked) ?? sources[0];
  if (!source) return <NoActivity />;
  return (
    <Stack gap={12}>
      <H2>Activity</H2>
      <Row gap={6} wrap>
        {sources.map(({ key, label }) => (
          <span key={key}>
            <Pill active={key === source.key} onClick={() => pick(key)}>
              {label}
            </Pill>
          </span>
        ))}
      </Row>
      <Doings source={source} />
    </Stack>
  );
}

function NoActivity() {
  return (
    <Stack gap={6}>
      <H2>Activity</H2>
      <Text tone="secondary">
        Nothing is recorded yet. <Code>tillgreen init</Code> installs the hooks that record chats.
      </Text>
    </Stack>
  );
}

function Doings({ source }: { source: Source }) {
  const [onlyFailed, setOnlyFailed] = useCanvasState('only-failed', false);
  const kinds = source.counts.map(({ kind, count, failed }) => ({ name: kind, good: count - failed, failed }));
  const files = source.files.map(({ path, edits, failed }) => ({ name: path, good: edits, failed }));
  return (
    <Stack gap={16}>
      <Quiet text={source.facts} />
      {source.discrepancies.map((discrepancy, at) => (
        <div key={String(at)}>
          <Callout tone="warning" title="Worth a second look">
            {discrepancy}
          </Callout>
        </div>
      ))}
      <div
        style={{
          display: 'grid',
          gap: '16px 32px',
          gridTemplateColumns: 'repeat(auto-fit, minmax(min(400px, 100%), 1fr))',
        }}
      >
        <Bars title="Events by kind" bars={kinds} note={kinds.length > 0 ? '' : 'Nothing has happened yet.'} />
        <Bars
          title="Edits per file"
          bars={files}
          note={
            files.length === 0
              ? 'The agent reported no edit.'
              : source.moreFiles > 0
                ? `And ${source.moreFiles} more.`
                : ''
          }
        />
      </div>
      <Row gap={6} wrap>
        <Pill size="sm" active={!onlyFailed} onClick={() => setOnlyFailed(false)}>
          Latest events
        </Pill>
        <Pill size="sm" active={onlyFailed} onClick={() => setOnlyFailed(true)}>
          {`Failed tool calls (${source.failureCount})`}
        </Pill>
      </Row>
      <Happenings rows={onlyFailed ? source.failures : source.events} />
    </Stack>
  );
}

function Bars({
  title,
  bars,
  note,
}: {
  title: string;
  bars: { name: string; good: number; failed: number }[];
  note: string;
}) {
  const { blue, red, stripes } = useColours();
  const most = Math.max(1, ...bars.map(({ good, failed }) => good + failed));
  const columns = 'fit-content(65%) minmax(40px, 1fr) max-content';
  return (
    <Stack gap={8}>
      <H3>{title}</H3>
      <div style={{ display: 'grid', gridTemplateColumns: columns, gap: '4px 10px', alignItems: 'center' }}>
        {bars.map(({ name, good, failed }, at) => (
          <div key={String(at)} style={{ display: 'contents' }}>
            <span style={{ overflowWrap: 'anywhere' }}>{name}</span>
            <span style={{ display: 'flex', height: 10 }}>
              <span style={{ width: `${(100 * good) / most}%`, minWidth: good && 2, background: blue }} />
              <span style={{ width: `${(100 * failed) / most}%`, minWidth: failed && 2, background: stripes }} />
            </span>
            <span>
              {good > 0 && good}
              {failed > 0 && <span style={{ color: red }}>{`${good > 0 ? ' + ' : ''}${failed} failed`}</span>}
            </span>
          </div>
        ))}
      </div>
      <Quiet text={note} />
    </Stack>
  );
}

function Happenings({ rows }: { rows: Happening[] }) {
  const { red, quiet } = useColours();
  if (rows.length === 0) return <Quiet text="None." />;
  const cells = rows.map(({ time, kind, who, text, failed, output }) => [
    <span key="time" style={{ color: quiet }}>
      {time}
    </span>,
    <span key="kind" style={{ color: failed ? red : undefined, whiteSpace: 'nowrap' }}>
      {failed ? `✗ ${kind}` : kind}
    </span>,
    <div key="what" style={{ overflowWrap: 'anywhere' }}>
      {who && <b>{`${who} `}</b>}
      {text}
      <Quiet text={output} />
    </div>,
  ]);
  return <Table headers={['Time', 'Kind', 'What']} rows={cells} />;
}
