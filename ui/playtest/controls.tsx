import { type ReactNode, useRef } from 'react';
import { useLocation } from 'wouter';
import type { PlaytestAction } from '../../controller/dashboard/playtest-controls.ts';
import type { PlaytestView } from '../../controller/dashboard/views/playtest.ts';
import { useAction } from '../api/queries.ts';
import { ErrorNotice } from '../components/states.tsx';
import { buildPlaytestUrl, encodePath } from '../routes.ts';

const ACTION_LABELS: Record<PlaytestAction, string> = { suspend: 'Suspend', resume: 'Resume', rerun: 'Rerun' };

export function Controls({
  playtest: { name, uid, attempt, endedAt, controls },
}: {
  playtest: PlaytestView;
}): ReactNode {
  const [, navigate] = useLocation();
  const confirmation = useRef<HTMLDialogElement>(null);
  const { mutate, isPending, error } = useAction<{ action: PlaytestAction }>(
    encodePath`/playtests/${name}/${uid}/attempts/${attempt}/actions`,
  );
  const rerunPlaytest = (): void => {
    confirmation.current?.close();
    // The page may be pinned to this attempt, and has to follow the new one.
    mutate({ action: 'rerun' }, { onSuccess: () => navigate(buildPlaytestUrl({ name })) });
  };
  return (
    <div className="controls">
      <ErrorNotice error={error} />
      {controls?.actions.map((action) => (
        <button
          key={action}
          disabled={isPending}
          onClick={() => (action === 'rerun' ? confirmation.current?.showModal() : mutate({ action }))}
        >
          {ACTION_LABELS[action]}
        </button>
      ))}
      <dialog ref={confirmation} aria-label={`Rerun ${name}`}>
        <h2>Rerun {name}?</h2>
        <p>
          A new attempt plays every trial again, with a new budget.{' '}
          {endedAt ? `Attempt ${attempt} stays readable.` : `Attempt ${attempt} is abandoned, and gets no verdict.`}
        </p>
        <div className="controls">
          <button onClick={() => confirmation.current?.close()}>Cancel</button>
          <button className="primary" onClick={rerunPlaytest}>
            Start attempt {attempt + 1}
          </button>
        </div>
      </dialog>
    </div>
  );
}
