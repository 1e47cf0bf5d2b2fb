import { Component, type ReactNode, useCallback, useEffect, useMemo, useRef, useState } from 'react';
import { messageOf } from '../src/errors.ts';
import { type Action, needsOf, type Reply, type View } from '../src/views/dashboard.ts';
import { progress } from '../src/views/wording.ts';
import { type Address, href, useAddress } from './address.ts';
import { pathOf, request } from './api.ts';
import { type Connection, useLive } from './live.ts';
import { Command, Empty, Loading, Words } from './parts/basics.tsx';
import { Header } from './parts/header.tsx';
import { Icon } from './parts/icon.tsx';
import { Start } from './parts/run.tsx';
import { type Notice, Toast } from './parts/toast.tsx';
import { SessionContext } from './session.ts';
import { Activity } from './views/activity.tsx';
import { Graph } from './views/graph.tsx';
import { Overview } from './views/overview.tsx';
import { Review } from './views/review.tsx';
import { Task } from './views/task.tsx';
import { Tasks } from './views/tasks.tsx';
import { Timeline } from './views/timeline.tsx';

export function App() {
  const address = useAddress();
  const { view, pulse, connection } = useLive(address.params.goal);
  const [notice, setNotice] = useState<Notice>();
  const dismiss = useCallback(() => setNotice(undefined), []);
  const goal = view?.goal;
  const id = goal?.goal;

  const act = useCallback(
    async (action: Action, onRefusal?: (message: string) => void) => {
      const outcome = await request(pathOf('action', { goal: id }), action)
        .then(async (response) => ({ ...((await response.json()) as Reply), isDone: true }))
        .catch((error) => ({ message: messageOf(error), isDone: false }));
      setNotice(outcome);
      if (!outcome.isDone) onRefusal?.(outcome.message);
      return outcome.isDone;
    },
    [id],
  );
  const session = useMemo(() => ({ pulse, isLive: connection === 'live', act }), [pulse, connection, act]);

  useEffect(() => {
    const asks = goal && needsOf(goal) > 0 ? `(${needsOf(goal)}) ` : '';
    document.title = goal ? `${asks}${goal.goal}: ${progress(goal)} · tillgreen` : 'tillgreen';
  }, [goal]);

  // As after a page load, so that the keyboard and a screen reader begin at the new view.
  const main = useRef<HTMLElement>(null);
  const place = `${address.view} ${address.params.id} ${address.params.goal}`;
  const lastPlace = useRef(place);
  useEffect(() => {
    if (lastPlace.current === place) return;
    lastPlace.current = place;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);

  return (
    <SessionContext value={session}>
      <Header view={view} address={address} connection={connection} onSkip={() => main.current?.focus()} />
      <main ref={main} tabIndex={-1}>
        {view && <Trouble connection={connection} />}
        <Boundary key={place}>
          {view ? <Page view={view} address={address} /> : <Unconnected connection={connection} />}
        </Boundary>
      </main>
      <div role="status">{notice && <Toast notice={notice} onClose={dismiss} />}</div>
    </SessionContext>
  );
}

function Page({ view: { goal, problem, project, file }, address: { view, params } }: { view: View; address: Address }) {
  if (view === 'activity') return <Activity goal={goal?.goal} params={params} />;
  if (problem !== null) {
    return (
      <Empty icon="warning" title="This goal cannot be read">
        <Words text={problem} />
      </Empty>
    );
  }
  if (!goal) {
    return (
      <Empty icon="graph" title={params.goal ? `There is no goal ${params.goal}` : `No goal has run in ${project} yet`}>
        <p>
          Start {file ?? 'one'}, and it appears here by itself. What agents did in chats is under{' '}
          <a href={href('activity')}>Activity</a>.
        </p>
        {file ? <Start file={file} /> : <Command text="tillgreen run goal.yaml" />}
      </Empty>
    );
  }
  if (view === '') return <Overview goal={goal} />;
  if (view === 'review') return <Review goal={goal} params={params} />;
  if (view === 'tasks') return <Tasks goal={goal} params={params} />;
  if (view === 'task') return <Task goal={goal} params={params} />;
  if (view === 'graph') return <Graph goal={goal} params={params} />;
  if (view === 'timeline') return <Timeline goal={goal} params={params} />;
  return (
    <Empty icon="search" title="There is no such page">
      <a href={href('')}>Go to the overview</a>
    </Empty>
  );
}

const troubles: Partial<Record<Connection, string>> = {
  lost: 'The connection is lost, so this may be out of date. Trying again…',
  closed: 'The dashboard has closed, and this is the last state that it sent. `tillgreen dashboard` opens it again.',
  refused: 'The dashboard has been started again, with a new token. Open the address that it printed.',
};

function Trouble({ connection }: { connection: Connection }) {
  const text = troubles[connection];
  if (!text) return null;
  return (
    <div className="banner warning" role="alert">
      <Icon name="warning" />
      <p>
        <Words text={text} />
      </p>
    </div>
  );
}

function Unconnected({ connection }: { connection: Connection }) {
  if (connection === 'connecting' || connection === 'live') return <Loading />;
  return (
    <Empty icon="lock" title={connection === 'refused' ? 'This page needs its token' : 'The dashboard is not running'}>
      <p>Open the whole address that this command prints. It is new each time.</p>
      <Command text="tillgreen dashboard" />
    </Empty>
  );
}

class Boundary extends Component<{ children: ReactNode }, { fault?: string }> {
  override state: { fault?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { fault: messageOf(error) };
  }

  override render() {
    if (this.state.fault === undefined) return this.props.children;
    return (
      <Empty icon="warning" title="This view could not be drawn">
        <p>That is a bug in tillgreen, and the run is not affected: {this.state.fault}</p>
      </Empty>
    );
  }
}
