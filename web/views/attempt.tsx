import { count, some } from '../../src/text/text.ts';
import type { TurnView } from '../../src/views/dashboard.ts';
import { dayAndTime, facts, fileName, turnEnd, turnFacts } from '../../src/views/wording.ts';
import { Patch, usePatches } from '../diff/changes.tsx';
import { Card, Fold, Loading, Output } from '../parts/basics.tsx';
import { Checks } from '../parts/checks.tsx';
import { Icon } from '../parts/icon.tsx';
import { ItemBody, ItemLine } from '../parts/item.tsx';

interface AttemptProps {
  goal: string;
  task: string;
  turn: TurnView;
  isBusy: boolean;
}

/** Checks and diffs are shown apart from the agent's own words, which are no evidence. */
export function Attempt({ goal, task, turn, name, isBusy }: AttemptProps & { name: string }) {
  const { prompt } = turn;
  return (
    <>
      <p className="spaced">
        <b>
          {name} {isBusy && turn.result === null ? 'is under way' : turnEnd(turn)}
        </b>
        <span className="quiet">{facts(dayAndTime(turn.started_at), turnFacts(turn))}</span>
      </p>
      <div className="card">
        <Fold
          summary={
            <>
              <b>Prompt</b>
              <span className="grow quiet">
                {prompt === null ? 'Not kept for this turn' : 'What the agent was told'}
              </span>
            </>
          }
        >
          {prompt !== null && <Output>{prompt}</Output>}
        </Fold>
      </div>
      <div className="columns">
        <Evidence goal={goal} task={task} turn={turn} isBusy={isBusy} />
        <Claims turn={turn} isBusy={isBusy} />
      </div>
    </>
  );
}

function Evidence({ goal, task, turn, isBusy }: AttemptProps) {
  const { results, first_look, files, untouched } = turn;
  return (
    <Card
      title={
        <>
          <Icon name="shield" /> Evidence
        </>
      }
      aside={<span className="quiet small">What tillgreen ran and saw</span>}
    >
      <h3>Checks after the work</h3>
      {results ? (
        <Checks goal={goal} checks={results} />
      ) : (
        <p className="line quiet">{isBusy ? 'They run when the agent has stopped.' : 'None ran after this turn.'}</p>
      )}
      {first_look.length > 0 && <h3>Checks before the work</h3>}
      <Checks goal={goal} checks={first_look} isQuiet />
      <h3>What this turn changed</h3>
      {!files?.length && (
        <p className="line quiet">
          {files ? 'Nothing.' : isBusy ? 'The diff comes when the agent has stopped.' : 'No diff is kept of this turn.'}
        </p>
      )}
      {files && files.length > 0 && (
        <Fold summary={<span className="grow">{some(files.map(fileName), 5)}</span>}>
          <TurnDiff goal={goal} task={task} turn={turn.number} />
        </Fold>
      )}
      {untouched.length > 0 && (
        <p className="line warning">
          <Icon name="warning" />
          <span className="grow">The task names {some(untouched, 10)}, which its work so far has not touched.</span>
        </p>
      )}
    </Card>
  );
}

function TurnDiff(params: { goal: string; task: string; turn: number }) {
  const { data, error } = usePatches(params);
  return data?.[0] ? <Patch patch={data[0]} label="This turn" /> : <Loading error={error} />;
}

function Claims({ turn: { reply, steps, steps_cut }, isBusy }: { turn: TurnView; isBusy: boolean }) {
  const parts = Object.entries(reply).filter(([, text]) => text);
  return (
    <Card
      className="claims"
      title={
        <>
          <Icon name="speech" /> Claims
        </>
      }
      aside={<span className="quiet small">The agent's own word, unchecked</span>}
    >
      {(parts.length > 0 || !isBusy) && <h3>Its account</h3>}
      {parts.length === 0 && !isBusy && <p className="line quiet">It gave none.</p>}
      {parts.map(([label, text]) => (
        <blockquote key={label} className="prose">
          {(parts.length > 1 || label !== 'thought') && <b className="sentence">{label}:</b>} {text}
        </blockquote>
      ))}
      <h3>Its reasoning and tool calls</h3>
      {steps.length === 0 && <p className="line quiet">{isBusy ? 'None so far.' : 'It reported none.'}</p>}
      {steps_cut > 0 && <p className="line quiet">The {count(steps_cut, 'step')} before these are under Activity.</p>}
      {steps.map((item, at) =>
        item.kind === 'reply' ? (
          // biome-ignore lint/suspicious/noArrayIndexKey: steps are only ever added.
          <p key={steps_cut + at} className="line prose thought">
            {item.text}
          </p>
        ) : (
          // biome-ignore lint/suspicious/noArrayIndexKey: steps are only ever added.
          <Fold key={steps_cut + at} summary={<ItemLine item={item} />}>
            <ItemBody item={item} />
          </Fold>
        ),
      )}
    </Card>
  );
}
