import { oneLine, shorten } from '../../src/text/text.ts';
import type { ActivityItem, ActivityKind } from '../../src/views/activity.ts';
import { Output } from './basics.tsx';
import { Icon } from './icon.tsx';

const PROSE: readonly ActivityKind[] = ['prompt', 'reply', 'stop', 'session', 'error'];

const isProse = ({ kind }: ActivityItem) => PROSE.includes(kind);

/** Something that an agent did, on one line. */
export function ItemLine({ item }: { item: ActivityItem }) {
  const { kind, tool, text, failed, by, discrepancies } = item;
  return (
    <>
      <span className={`kind sentence cut ${failed ? 'ink bad' : ''}`}>{kind === 'tool' && tool ? tool : kind}</span>
      <span className={`grow cut ${isProse(item) ? '' : 'mono'}`}>{shorten(oneLine(text), 300)}</span>
      {by && <span className="tag roomy">subagent</span>}
      {discrepancies && (
        <span className="ink warning">
          <Icon name="warning" label="Worth a look" />
        </span>
      )}
      {failed && (
        <span className="tag bad">
          <Icon name="blocked" />
          <span className="roomy-word">Failed</span>
        </span>
      )}
    </>
  );
}

export function ItemBody({ item: { text, output, discrepancies } }: { item: ActivityItem }) {
  return (
    <>
      {discrepancies?.map((discrepancy) => (
        <p key={discrepancy} className="banner warning">
          <Icon name="warning" />
          {discrepancy}
        </p>
      ))}
      {text && <Output>{text}</Output>}
      {output && <Output>{output}</Output>}
    </>
  );
}
