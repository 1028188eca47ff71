import { isIdleControl } from '../../../crd/play-rules.ts';
import { stringifyStable } from '../../util/digest.ts';
import type { PlayId, ScenarioChanges } from '../../events/event-types.ts';
import type { AttemptState, Play } from '../../evaluation/attempt-state.ts';
import { getControlName, computeIdleTicks, listControlledScenarios, type PlayPlan } from '../../protocol/play-plan.ts';

// An idle control shows what happens when no player acts. It plays after the scenarios that it is compared with, since
// they determine how long it waits and what it observes.

function listControlledPlays(attemptState: AttemptState, control: PlayId): Play[] {
  const scenarios = listControlledScenarios(attemptState.spec).filter(
    (scenario) => getControlName(scenario) === control.scenario,
  );
  return attemptState.getTrial(control).plays.filter(({ id }) => scenarios.some(({ name }) => name === id.scenario));
}

export const isReadyToPlay = (attemptState: AttemptState, id: PlayId): boolean =>
  listControlledPlays(attemptState, id).every(({ finished }) => finished);

/** Returns the changes that a sandbox's idle control is compared with, or `undefined` for any other play. */
export function listComparedScenarios(attemptState: AttemptState, id: PlayId): ScenarioChanges[] | undefined {
  if (attemptState.spec.genre !== 'sandbox' || !isIdleControl(id.scenario)) return undefined;
  return listControlledPlays(attemptState, id).flatMap(({ finished }) => finished?.data.changed ?? []);
}

type ControlPlan = Partial<Pick<PlayPlan, 'idleTicks' | 'sampleTicks' | 'watch' | 'watchedConditions'>>;

/** Returns the `PlayPlan` fields that are specific to an idle control. */
export function planIdleControl(attemptState: AttemptState, id: PlayId): ControlPlan {
  if (!isIdleControl(id.scenario)) return {};
  const { spec } = attemptState;
  const compared = listComparedScenarios(attemptState, id);
  if (!compared) {
    const winTicks = listControlledPlays(attemptState, id).map(({ finished }) => finished?.data.wonAt ?? 0);
    return { idleTicks: Math.max(computeIdleTicks(spec), ...winTicks) };
  }
  const changes = compared.flatMap((scenario) => scenario.changes);
  const targets = new Map(
    changes.flatMap(({ target }) => (target ? [[stringifyStable(target), target] as const] : [])),
  );
  // A periodic value can look constant at a fixed interval, so it is also sampled where a scenario saw it change.
  const ticks = [
    spec.idleTicks ?? 1,
    ...compared.map(({ tickCount }) => tickCount),
    ...changes.map(({ tick }) => tick),
  ];
  return {
    sampleTicks: [...new Set(ticks)].toSorted((a, b) => a - b),
    watch: [...targets.values()].flatMap((target) => ('condition' in target ? [] : [target])),
    watchedConditions: [...targets.values()].flatMap((target) => ('condition' in target ? [target.condition] : [])),
  };
}
