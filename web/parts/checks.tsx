import { useEffect, useState } from 'react';
import type { Failing } from '../../src/engine/results.ts';
import { messageOf } from '../../src/errors.ts';
import { duration } from '../../src/text/text.ts';
import type { CheckView } from '../../src/views/dashboard.ts';
import { facts, ranOnNote } from '../../src/views/wording.ts';
import { pathOf, request, useFetched } from '../api.ts';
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
        <span className="quiet small check-facts">
          {facts(
            check.edit && `${check.edit} its edit to protected files`,
            tolerated && 'not enforced yet',
            flaky && 'flaky',
            ranOnNote(check.ran_on),
            duration(ms),
          )}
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

function Shown({ goal, check }: { goal: string; check: CheckView }) {
  const { number, name, output, failing = [], has_log, has_screenshot } = check;
  const [isWhole, setIsWhole] = useState(!output);
  const params = { goal, check: number };
  return (
    <>
      {failing.length > 0 && <FailingTests failing={failing} />}
      {has_log && isWhole ? (
        <Log path={pathOf('log', params)} />
      ) : (
        output && !(has_log && failing.length > 0) && <Output>{output}</Output>
      )}
      {has_log && !isWhole && (
        <button type="button" className="link" onClick={() => setIsWhole(true)}>
          Show the whole output
        </button>
      )}
      {has_screenshot && <Screenshot path={pathOf('screenshot', params)} name={name} />}
    </>
  );
}

function FailingTests({ failing }: { failing: readonly Failing[] }) {
  return (
    <ul className="failing" aria-label="What fails">
      {failing.map(({ id, message }, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a linter can find the same thing twice.
        <li key={at}>
          <b className="ink bad">{id}</b>
          {message && <Output>{message}</Output>}
        </li>
      ))}
    </ul>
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
