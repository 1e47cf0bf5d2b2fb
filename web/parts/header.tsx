import { useLayoutEffect, useState } from 'react';
import { needsOf, type View } from '../../src/views/dashboard.ts';
import { type Address, href } from '../address.ts';
import type { Connection } from '../live.ts';
import { keep, recall } from '../session.ts';
import { Icon, type IconName } from './icon.tsx';
import { RunControls } from './run.tsx';
import { RunTag } from './state.tsx';

const tabs: [view: string, label: string, IconName][] = [
  ['', 'Overview', 'overview'],
  ['review', 'Review', 'speech'],
  ['tasks', 'Tasks', 'tasks'],
  ['graph', 'Graph', 'graph'],
  ['timeline', 'Timeline', 'timeline'],
  ['activity', 'Activity', 'activity'],
];

interface HeaderProps {
  view: View | undefined;
  address: Address;
  connection: Connection;
  onSkip(): void;
}

export function Header({ view, address, connection, onSkip }: HeaderProps) {
  const goal = view?.goal;
  const current = address.view === 'task' ? 'tasks' : address.view;
  const needs = goal ? needsOf(goal) : 0;
  const others = view?.goals.some(({ id }) => id !== goal?.goal);
  return (
    <header className="top">
      <button type="button" className="skip" onClick={onSkip}>
        Skip to the content
      </button>
      <div className="crumbs">
        <a className="brand" href={href('')}>
          <img src="/icon.svg" alt="" width="20" height="20" />
          tillgreen
        </a>
        {view && <span className="crumb cut">{view.project}</span>}
        {view && others && (
          <span className="crumb">
            <select
              aria-label="Goal"
              value={goal?.goal ?? ''}
              onChange={(event) => location.assign(href(current, { goal: event.target.value }))}
            >
              {!goal && <option value="">Choose a goal</option>}
              {view.goals.map(({ id }) => (
                <option key={id}>{id}</option>
              ))}
            </select>
          </span>
        )}
        <span className={`connection ${connection === 'live' ? 'good' : ''}`}>
          {connection === 'live' ? 'Live' : connection === 'connecting' ? 'Connecting' : 'Offline'}
        </span>
        <ThemeSwitch />
      </div>
      <div className="heading">
        <h1>{goal ? goal.title || goal.goal : (view?.project ?? 'Dashboard')}</h1>
        {goal && <RunTag status={goal} />}
        {goal && <RunControls goal={goal} />}
      </div>
      <nav aria-label="Views">
        {tabs.map(([name, label, icon]) => (
          <a key={name} href={href(name)} aria-current={name === current ? 'page' : undefined}>
            <Icon name={icon} />
            {label}
            {name === '' && needs > 0 && (
              <span className="badge">
                {needs}
                <span className="unseen"> for you</span>
              </span>
            )}
          </a>
        ))}
      </nav>
    </header>
  );
}

/** The system's theme holds until the person chooses. */
function ThemeSwitch() {
  const [chosen, setChosen] = useState(() => recall('theme'));
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = chosen ?? '';
  }, [chosen]);
  const isDark = chosen ? chosen === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  const other = isDark ? 'light' : 'dark';
  const choose = () => {
    keep('theme', other);
    setChosen(other);
  };
  return (
    <button type="button" className="plain" aria-label={`Use the ${other} theme`} onClick={choose}>
      <Icon name={isDark ? 'sun' : 'moon'} />
    </button>
  );
}
