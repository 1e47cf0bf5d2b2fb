import { useEffect, useState } from 'react';
import { duration } from '../../src/text/text.ts';
import type { CheckView } from '../../src/views/dashboard.ts';
import { facts, ranOnNote } from '../../src/views/wording.ts';
import { messageOf, pathOf, request, useFetched } from '../api.ts';
import { Fold, Output } from './basics.tsx';
import { Icon } from './icon.tsx';

/** Failures and screenshots begin open, unless `isQuiet`. */
export function Checks({ goal, checks, isQuiet }: { goal: string; checks: CheckView[]; isQuiet?: boolean }) {
  return checks.map((check) => {
    const { number, name, ok, ms, flaky, tolerated, output, has_log, has_screenshot } = check;
    const summary = (
      <>
        <span className={`ink ${ok ? 'good' : 'bad'}`}>
          <Icon name={ok ? 'done' : 'blocked'} label={ok ? 'Passed' : 'Failed'} />
        </span>
        <code className="grow">{name}</code>
        <span className="quiet small number">
          {facts(tolerated && 'not enforced yet', flaky && 'flaky', ranOnNote(check.ran_on), duration(ms))}
        </span>
      </>
    );
    return (
      <Fold key={number} summary={summary} startsOpen={!isQuiet && (!ok || has_screenshot)}>
        {(output || has_log || has_screenshot) && <Shown goal={goal} check={check} />}
      </Fold>
    );
  });
}

function Shown({ goal, check: { number, name, output, has_log, has_screenshot } }: { goal: string; check: CheckView }) {
  const [isWhole, setIsWhole] = useState(!output);
  const params = { goal, check: number };
  return (
    <>
      {has_log && isWhole ? <Log path={pathOf('log', params)} /> : output && <Output>{output}</Output>}
      {has_log && !isWhole && (
        <button type="button" className="link" onClick={() => setIsWhole(true)}>
          Show the whole output
        </button>
      )}
      {has_screenshot && <Screenshot path={pathOf('screenshot', params)} name={name} />}
    </>
  );
}

function Log({ path }: { path: string }) {
  const { data, error } = useFetched<string>(path);
  return <Output>{data ?? error ?? 'Loading…'}</Output>;
}

/** An `img` cannot send the token. */
function Screenshot({ path, name }: { path: string; name: string }) {
  const [{ url, error }, setImage] = useState<{ url?: string; error?: string }>({});
  useEffect(() => {
    const loading = request(path).then(async (response) => URL.createObjectURL(await response.blob()));
    loading.then(
      (made) => setImage({ url: made }),
      (fault) => setImage({ error: messageOf(fault) }),
    );
    return () => void loading.then(URL.revokeObjectURL, Boolean);
  }, [path]);
  if (!url) return <p className="quiet">{error ?? 'Loading…'}</p>;
  return (
    <a href={url} target="_blank" rel="noreferrer">
      <img className="screenshot" src={url} alt={`The page as this check saw it: ${name}`} />
    </a>
  );
}
