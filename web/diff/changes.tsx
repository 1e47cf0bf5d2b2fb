import { memo, useId, useMemo } from 'react';
import { count } from '../../src/text/text.ts';
import { revealed, type TaskPatch } from '../../src/views/diff-lines.ts';
import { type FileDiff, fileDiff, longFilesLast } from '../../src/views/file-diff.ts';
import { changeLabels, facts } from '../../src/views/wording.ts';
import type { Params } from '../address.ts';
import { type Fetched, pathOf, useFetched } from '../api.ts';
import { Fold, figure } from '../parts/basics.tsx';
import { useSession } from '../session.ts';
import { LINE_HEIGHT, Lines } from './lines.tsx';

/** So many lines of a change are drawn at once, and the rest as they come near the screen. */
const EAGER_LINES = 1000;
const FILE_HEAD_HEIGHT = 42;

/** Never those of earlier `params`, which a person could take for these. */
export function usePatches(params: Params): Fetched<TaskPatch[]> {
  const path = pathOf('patches', params);
  const fetched = useFetched<TaskPatch[]>(path, useSession().isLive);
  return fetched.path === path ? fetched : { error: fetched.error };
}

interface PatchProps {
  patch: TaskPatch;
  label?: string;
  /** Where comments on its lines are kept. Without that, it takes none. */
  draft?: string;
}

/** One commit, or what has not landed, whole and by file. */
export const Patch = memo(function Patch({ patch, label = changeLabels[patch.kind], draft }: PatchProps) {
  const id = useId();
  const files = useMemo(() => longFilesLast(patch.files.map(fileDiff)), [patch]);
  const total = (side: 'added' | 'removed') => files.reduce((sum, file) => sum + file[side], 0);
  const jump = (at: number) => {
    const file = document.getElementById(`${id}${at}`);
    file?.scrollIntoView();
    file?.querySelector('summary')?.focus();
  };
  let linesSoFar = 0;
  return (
    <div className="patch">
      <div className="card">
        <Fold
          startsOpen={files.length > 2 && files.length <= 12}
          summary={
            <>
              <b>{label}</b>
              <span className="grow quiet">
                {facts(
                  count(files.length, 'file'),
                  patch.commit?.slice(0, 8),
                  draft && "a line's number opens a comment",
                )}
              </span>
              <Size added={total('added')} removed={total('removed')} />
            </>
          }
        >
          <ul className="file-list">
            {files.map((file, at) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: a file that became a link comes twice.
              <li key={at}>
                <button type="button" className="link" onClick={() => jump(at)}>
                  <code>{nameOf(file)}</code>
                </button>
                <Size added={file.added} removed={file.removed} />
              </li>
            ))}
          </ul>
        </Fold>
      </div>
      {files.map((file, at) => {
        linesSoFar += file.lines.length;
        const containIntrinsicHeight = `auto ${FILE_HEAD_HEIGHT + file.lines.length * LINE_HEIGHT}px`;
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: a file that became a link comes twice.
          <div key={at} id={`${id}${at}`} className="card file" style={{ containIntrinsicHeight }}>
            <Fold
              startsOpen
              summary={
                <>
                  <code className="grow">{nameOf(file)}</code>
                  <Size added={file.added} removed={file.removed} />
                </>
              }
            >
              <Lines file={file} isEager={linesSoFar <= EAGER_LINES} draft={draft} />
            </Fold>
          </div>
        );
      })}
    </div>
  );
});

const nameOf = ({ path }: FileDiff) => revealed(path) || 'Left out';

function Size({ added, removed }: Pick<FileDiff, 'added' | 'removed'>) {
  return (
    <span className="small number">
      <span className="ink good">+{figure(added)}</span> <span className="ink bad">−{figure(removed)}</span>
    </span>
  );
}
