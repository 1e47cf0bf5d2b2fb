import type { ChangedTest } from '../../src/engine/results.ts';
import { revealed } from '../../src/views/diff-lines.ts';
import type { QuestionStatus } from '../../src/views/status.ts';
import { questionParts, stakeOf } from '../../src/views/wording.ts';
import { TaskLink } from '../parts/state.tsx';

const questionLabels: Record<QuestionStatus['kind'], string> = {
  agent: 'The agent asks',
  'protected-edit': 'An edit to a protected file',
  review: 'Landed, and in review',
  environment: 'A failure that no agent can mend',
  before: 'A gate before the task',
  after: 'A gate after the task',
  manual: 'A step for you',
};

/** Such a question is approved only beneath its whole diff. */
export const isAboutDiff = ({ kind }: QuestionStatus) => ['review', 'protected-edit', 'after'].includes(kind);

/** A question in words. */
export function Asked({ question }: { question: QuestionStatus }) {
  const { id, task, kind } = question;
  const [lead, , rest] = questionParts(question);
  return (
    <>
      <p className="quiet">
        <TaskLink id={task} /> · {questionLabels[kind]} · {id} {kind !== 'review' && stakeOf(question)}
      </p>
      <p className="prose asked">{lead}</p>
      {rest && <p className="prose quiet">{rest}</p>}
    </>
  );
}

/** Each test that the work changed, with what it expected before and now. */
export function ChangedTests({ tests }: { tests: readonly ChangedTest[] }) {
  return tests.map(({ path, title, change, before, now, message }, at) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: two tests can have one name.
    <div key={at} className="changed-test">
      <p className="spaced">
        <b>{revealed(title)}</b>
        <span className={`tag ${change === 'changed' || change === 'needs the edit' ? 'warning' : 'bad'}`}>
          {change}
        </span>
        <code className="quiet">{revealed(path)}</code>
      </p>
      {before.length + now.length > 0 && (
        <div className="expectations">
          <Expected label="Before" tone="bad" lines={before} />
          <Expected label="Now" tone="good" lines={now} />
        </div>
      )}
      {message && <Expected label="Without the edit" tone="bad" lines={message.split('\n')} />}
    </div>
  ));
}

function Expected({ label, tone, lines }: { label: string; tone: string; lines: readonly string[] }) {
  return (
    <div className={`expected ${tone}`}>
      <span className="small ink">{label}</span>
      <code>{lines.flatMap((line) => line.split('\n').map(revealed)).join('\n') || '–'}</code>
    </div>
  );
}
