import { useState } from 'react';
import { count, oneLine } from '../../src/text/text.ts';
import type { ActivityItem, ActivitySource } from '../../src/views/activity.ts';
import type { ActivitySummary } from '../../src/views/dashboard.ts';
import { clock, dayAndTime, facts } from '../../src/views/wording.ts';
import { type Address, adjust, href, type Params } from '../address.ts';
import { pathOf, useFetched } from '../api.ts';
import { Card, Chip, Command, Dialog, Empty, figure, Loading, Search } from '../parts/basics.tsx';
import { Icon } from '../parts/icon.tsx';
import { ItemBody } from '../parts/item.tsx';
import { TaskLink } from '../parts/state.tsx';
import { useSession } from '../session.ts';
import { Events, Glance } from './events.tsx';

type Source = Pick<ActivitySource, 'type' | 'id'>;

export function Activity({ goal, params }: { goal: string | undefined; params: Address['params'] }) {
  const { chat } = params;
  const { pulse } = useSession();
  // The list of goals and chats seldom changes, and making it reads every journal, so not every pulse fetches it.
  const version = chat || goal ? Math.floor(pulse / 10) : pulse;
  const { data: sources, error } = useFetched<ActivitySource[]>(pathOf('sources'), version);
  const source: Source | undefined = chat
    ? { type: 'chat', id: chat }
    : goal
      ? { type: 'goal', id: goal }
      : sources?.[0];
  if (source) return <Shown key={keyOf(source)} source={source} sources={sources ?? []} params={params} />;
  if (!sources) return <Loading error={error} />;
  return (
    <Empty icon="activity" title="Nothing has been recorded yet">
      <p>Runs are recorded by themselves. For chats, install the hooks:</p>
      <Command text="tillgreen init" />
    </Empty>
  );
}

const keyOf = ({ type, id }: Source) => `${type}:${id}`;

function Shown({ source, sources, params }: { source: Source; sources: ActivitySource[]; params: Address['params'] }) {
  const { kind, failed, task, file, text } = params;
  const query = { [source.type]: source.id, kind, failed, task, file, text };
  const { data, path, error } = useFetched<ActivitySummary>(pathOf('activity', query), useSession().pulse);
  const [opened, setOpened] = useState<ActivityItem>();
  const isWholeGoal = source.type === 'goal' && (kind ?? failed ?? task ?? file ?? text) === undefined;
  // Until the count for a new query has come, the list stays on the old query, so that rows and count agree.
  const counted: Params = Object.fromEntries(new URLSearchParams(path?.split('?')[1]));
  return (
    <>
      <div className="spaced">
        <Picker source={source} sources={sources} />
        {data && (
          <span className="quiet">
            {facts(
              `${figure(data.total)} ${data.total === 1 ? 'event' : 'events'}`,
              count(data.failed_calls, 'failed call'),
              `${count(data.edited_files, 'file')} edited`,
            )}
          </span>
        )}
      </div>
      {!data && (isWholeGoal && !error ? <Glance goal={source.id} onOpen={setOpened} /> : <Loading error={error} />)}
      {data?.total === 0 && (
        <Empty icon="activity" title="Nothing has been recorded here yet">
          <p>Tool calls, edits and checks appear as they happen.</p>
        </Empty>
      )}
      {data?.flagged.slice(0, 3).map((item) => (
        <div key={item.at + item.kind} className="banner warning">
          <Icon name="warning" />
          <p className="grow">{item.discrepancies?.join(' ')}</p>
          <button type="button" className="link" onClick={() => setOpened(item)}>
            {clock(item.at)}
          </button>
        </div>
      ))}
      {data && data.total > 0 && (
        <div className="columns lopsided">
          <div className="card tall events">
            <Filters summary={data} params={params} />
            <Events key={path} query={counted} count={data.matches} latest={data.latest} onOpen={setOpened} />
          </div>
          <div className="column">
            <Failures summary={data} onOpen={setOpened} />
            <Heat summary={data} chosen={file} />
          </div>
        </div>
      )}
      {opened && (
        <Dialog
          title={facts(opened.tool ?? opened.kind, opened.failed && 'failed')}
          onClose={() => setOpened(undefined)}
        >
          <div className="stack">
            <p className="quiet spaced">
              {opened.task && <TaskLink id={opened.task} />}
              <span>
                {facts(
                  opened.attempt !== undefined && `attempt ${opened.attempt}`,
                  dayAndTime(opened.at),
                  opened.by && `subagent ${opened.by}`,
                )}
              </span>
            </p>
            <ItemBody item={opened} />
          </div>
        </Dialog>
      )}
    </>
  );
}

function Picker({ source, sources }: { source: Source; sources: ActivitySource[] }) {
  const choose = (key: string) => {
    const chosen = sources.find((other) => keyOf(other) === key);
    if (chosen) location.assign(href('activity', { [chosen.type]: chosen.id }));
  };
  const group = (type: Source['type'], label: string) => {
    const options = sources.filter((other) => other.type === type);
    return (
      options.length > 0 && (
        <optgroup label={label}>
          {options.map((option) => (
            <option key={option.id} value={keyOf(option)}>
              {type === 'chat' ? `Chat: ${option.title} (${dayAndTime(option.at)})` : `Goal: ${option.title}`}
            </option>
          ))}
        </optgroup>
      )
    );
  };
  return (
    <select
      className="picker"
      aria-label="Goal or chat"
      value={keyOf(source)}
      onChange={(event) => choose(event.target.value)}
    >
      {!sources.some((other) => keyOf(other) === keyOf(source)) && <option value={keyOf(source)}>{source.id}</option>}
      {group('goal', 'Goals')}
      {group('chat', 'Chats')}
    </select>
  );
}

function Filters({ summary, params }: { summary: ActivitySummary; params: Address['params'] }) {
  const { kind, failed, text } = params;
  return (
    <>
      <div className="toolbar">
        <Search label="Filter events" value={text} onChange={(next) => adjust({ text: next })} />
        <Chip isOn={failed !== undefined} onToggle={(isOn) => adjust({ failed: isOn ? 'all' : undefined })}>
          <Icon name="blocked" />
          {failed === 'calls' ? 'Failed calls' : 'Failed'}
        </Chip>
        {(['task', 'file'] as const).map(
          (key) =>
            params[key] !== undefined && (
              <Chip key={key} isOn onToggle={() => adjust({ [key]: undefined })}>
                <span className="cut">{params[key]}</span>
                <Icon name="close" />
              </Chip>
            ),
        )}
        <span className="quiet small number grow" aria-live="polite">
          {summary.matches < summary.total && `${figure(summary.matches)} of ${figure(summary.total)}`}
        </span>
      </div>
      <div className="toolbar kinds">
        {summary.counts.map((each) => (
          <Chip
            key={each.kind}
            isOn={kind === each.kind}
            onToggle={(isOn) => adjust({ kind: isOn ? each.kind : undefined })}
          >
            <span className="sentence">{each.kind}</span> <b>{figure(each.count)}</b>
          </Chip>
        ))}
      </div>
    </>
  );
}

function Failures({ summary, onOpen }: { summary: ActivitySummary; onOpen(item: ActivityItem): void }) {
  const { failures, failed_calls } = summary;
  const showAll = () => adjust({ failed: 'calls', kind: undefined, file: undefined, text: undefined });
  return (
    <Card
      title="Failed tool calls"
      aside={
        failed_calls > failures.length && (
          <button type="button" className="link" onClick={showAll}>
            All {figure(failed_calls)}
          </button>
        )
      }
    >
      {failures.length === 0 && <p className="line quiet">None.</p>}
      {failures.map((item, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: items have no id.
        <button key={at} type="button" className="line bad" onClick={() => onOpen(item)}>
          <Icon name="blocked" />
          <span className="grow">
            <span className="cut mono">{item.text || item.tool}</span>
            <span className="cut quiet small">
              {facts(item.task, item.tool ?? item.kind, oneLine(item.output ?? ''))}
            </span>
          </span>
        </button>
      ))}
    </Card>
  );
}

function Heat({ summary: { files, edited_files }, chosen }: { summary: ActivitySummary; chosen: string | undefined }) {
  return (
    <Card
      title="Edits per file"
      aside={edited_files > files.length && <span className="quiet small">The top {files.length}</span>}
    >
      {files.length === 0 && <p className="line quiet">No file has been edited.</p>}
      <div className="heat">
        {files.map(({ path, edits, failed, heat }) => (
          <button
            key={path}
            type="button"
            className={`level-${Math.ceil(heat * 4)}`}
            title={path}
            aria-pressed={path === chosen}
            onClick={() => adjust({ file: path === chosen ? undefined : path })}
          >
            <span className="cut">{path.slice(path.lastIndexOf('/') + 1)}</span>
            <b>{figure(edits)}</b>
            <span className="cut small">{path.slice(0, path.lastIndexOf('/') + 1) || './'}</span>
            <span className="small">{failed > 0 && `${figure(failed)} failed`}</span>
          </button>
        ))}
      </div>
    </Card>
  );
}
