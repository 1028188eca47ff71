import { stringifyStable } from '../../util/digest.ts';
import type { EvidenceEvent } from '../../events/event.ts';
import type { ObservedChange, ScenarioChanges, WatchTarget } from '../../events/event-types.ts';
import { type GateFinding, createPassFinding, createIndeterminateFinding } from './findings.ts';
import { isAction, listObservations, hasRunToCompletion } from './play-gates.ts';
import type { Transcript } from '../transcript.ts';

// `wired` needs a change that does not happen without the player. A scenario shows that a value changed after a player
// acted, and its idle control shows that the value does not change otherwise. In a game, that value is the ending.

const STARTED_LABEL = 'whether it has started';
const MAX_CHANGE_COUNT = 64;

interface Sample extends Omit<ObservedChange, 'tick'> {
  value: string;
}

interface Change extends ObservedChange {
  before: string;
  after: string;
  event: string;
  /** The last action of a player before the change. */
  action?: string;
}

const buildSample = (target: WatchTarget, value: unknown): Sample => ({
  label: 'condition' in target ? `\`${target.condition}\`` : stringifyStable(target),
  target,
  value: stringifyStable(value),
});

/** Returns the observed values in `event`. Player positions are excluded, because Carpet moves the player. */
function listSamples(event: EvidenceEvent): Sample[] {
  if (event.type === 'observation') {
    const { started, ending = null, watched } = event.data;
    return [
      { label: STARTED_LABEL, value: stringifyStable(started) },
      { label: 'the ending', value: stringifyStable(ending) },
      ...watched.map(({ what, value }) => buildSample(what, value)),
    ];
  }
  if (event.type !== 'step' || event.data.phase !== 'play' || event.data.value === undefined) return [];
  const { assert, until, observe } = event.data.step;
  const condition = assert ?? until;
  const target = condition === undefined ? observe : { condition };
  return target ? [buildSample(target, event.data.value)] : [];
}

/** Every change of an observed value, in order, with whether the game had started before it. */
function* iterateChanges({ harness }: Transcript): Generator<Change & { hadStarted: boolean }> {
  const lastValues = new Map<string, string>();
  let action: string | undefined;
  let tick = 0;
  for (const event of harness) {
    if (isAction(event)) action = event.id;
    if (event.type === 'observation') tick = event.data.tick;
    const hadStarted = lastValues.get(STARTED_LABEL) === 'true';
    for (const { label, target, value: after } of listSamples(event)) {
      const before = lastValues.get(label) ?? after;
      lastValues.set(label, after);
      if (before !== after) yield { label, target, tick, before, after, event: event.id, action, hadStarted };
    }
  }
}

/** The first change of each value after a player acted. A value that changed in the running game before that is skipped. */
function listChangesAfterActions(transcript: Transcript): (Change & { action: string })[] {
  const seenLabels = new Set<string>();
  const changes: (Change & { action: string })[] = [];
  for (const { action, hadStarted, ...change } of iterateChanges(transcript)) {
    if (action && !seenLabels.has(change.label)) changes.push({ ...change, action });
    if (action ?? hadStarted) seenLabels.add(change.label);
  }
  return changes;
}

export function summarizeChanges(transcript: Transcript): ScenarioChanges {
  const changes = listChangesAfterActions(transcript).slice(0, MAX_CHANGE_COUNT);
  return {
    scenario: transcript.started.data.scenario,
    tickCount: listObservations(transcript).at(-1)?.data.tick ?? 0,
    changes: changes.map(({ label, target, tick }) => ({ label, target, tick })),
  };
}

export function evaluateWiredGate(transcript: Transcript): GateFinding {
  const [change] = listChangesAfterActions(transcript);
  if (change) {
    const { label, before, after, action, event } = change;
    return createPassFinding(`After a player acted, ${label} went from ${before} to ${after}.`, action, event);
  }
  const lastAction = transcript.harness.findLast(isAction);
  return lastAction
    ? createIndeterminateFinding(
        'No previously constant value changed after a player action. Add an `assert` step or a `watch` entry for a value that the action changes.',
        lastAction.id,
      )
    : createIndeterminateFinding('No player acted.');
}

/** A scenario without changes is skipped here, since its own `wired` gate is undecided. */
export function evaluateWiredControl(transcript: Transcript): GateFinding {
  const lastObservation = listObservations(transcript).at(-1);
  if (!lastObservation || !hasRunToCompletion(transcript))
    return createIndeterminateFinding('The idle control did not run to completion.');
  const idleChanges = Map.groupBy(iterateChanges(transcript), ({ label }) => label);
  const sentences: string[] = [];
  for (const { scenario, changes } of transcript.started.data.compared ?? []) {
    const effect = changes.find(({ label }) => !idleChanges.has(label));
    const idleChange = changes[0] && idleChanges.get(changes[0].label)?.[0];
    if (effect) sentences.push(`With no player acting, ${effect.label} did not change, as it did in ${scenario}.`);
    else if (idleChange) {
      const { label, before, after, event } = idleChange;
      return createIndeterminateFinding(
        `Every change in scenario ${scenario} also happens with no player acting: ${label} went from ${before} to ${after}. Assert or \`watch\` something that only a player changes.`,
        event,
      );
    }
  }
  return createPassFinding(sentences.join(' ') || 'No scenario recorded a change to compare.', lastObservation.id);
}
