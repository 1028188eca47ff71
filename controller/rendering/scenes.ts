import * as z from 'zod';
import type { Ending } from '../../crd/playtest.ts';
import { Position } from '../../crd/steps.ts';
import type { EvidenceEvent } from '../events/event.ts';
import type { EventData } from '../events/event-types.ts';

export interface MapObject {
  name: string;
  at: number[];
}

/** The observed world state at one event. Each block keeps its most recently observed value. */
export interface Scene {
  event: string;
  tick: number;
  ending?: Ending;
  players: MapObject[];
  blocks: MapObject[];
  /** `stale` is true for an entity whose selector was last queried at an earlier tick. */
  entities: (MapObject & { stale: boolean })[];
}

type ObservedValue = EventData['observation']['watched'][number];

const Entities = z.array(z.object({ name: z.string(), at: Position }));

function getObservedValues(event: EvidenceEvent): ObservedValue[] | undefined {
  if (event.type === 'observation') return event.data.watched;
  if (event.type !== 'step' || event.data.result !== 'done') return undefined;
  const what = event.data.step.observe;
  return what?.block || what?.entities ? [{ what, value: event.data.value }] : undefined;
}

export function buildScenes(harnessEvents: readonly EvidenceEvent[]): Scene[] {
  const blocks = new Map<string, MapObject>();
  const selections = new Map<string, { tick: number; found: MapObject[] }>();
  let latestObservation: Pick<EventData['observation'], 'tick' | 'ending' | 'players'> = { tick: 0, players: {} };

  const recordObservedValue = ({ what, value }: ObservedValue): void => {
    if ('condition' in what) return;
    if (what.entities)
      selections.set(what.entities, { tick: latestObservation.tick, found: Entities.safeParse(value).data ?? [] });
    if (!what.block) return;
    const name = typeof value === 'string' ? value.replace(/^minecraft:/, '') : 'unknown';
    blocks.set(what.block.join(), { name, at: what.block });
  };

  return harnessEvents.flatMap((event) => {
    const observedValues = getObservedValues(event);
    if (!observedValues) return [];
    if (event.type === 'observation') latestObservation = event.data;
    observedValues.forEach(recordObservedValue);
    const players = Object.entries(latestObservation.players).flatMap(([name, at]) => (at ? [{ name, at }] : []));
    const entities = [...selections.values()].flatMap(({ tick, found }) =>
      found
        .filter(({ name }) => !Object.hasOwn(latestObservation.players, name))
        .map((entity) => ({ ...entity, stale: tick < latestObservation.tick })),
    );
    return [
      {
        event: event.id,
        tick: latestObservation.tick,
        ending: latestObservation.ending,
        players,
        blocks: [...blocks.values()],
        entities,
      },
    ];
  });
}
