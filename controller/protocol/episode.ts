import type { EnvironmentDriver } from '../../crd/environment.ts';
import type { PlaytestSpec } from '../../crd/playtest.ts';
import { parseDurationMs } from '../../crd/units.ts';
import type { EpisodeState, EventData } from '../events/event-types.ts';

export const DEFAULT_MAX_TICKS = 6000;

/** Returns the driver's settings if `spec` records the episodes of an environment. That scenario is the only one. */
export const getEnvironment = ({ scenarios }: PlaytestSpec): EnvironmentDriver | undefined => scenarios[0]?.environment;

export const getClientTimeoutMs = ({ clientTimeout = '2m' }: EnvironmentDriver): number =>
  parseDurationMs(clientTimeout);

/** What a fork inherits from its parent. `event` is the id of the parent's `episode.forked` event. */
export interface ForkOrigin extends EpisodeState {
  trial: number;
  event: string;
}

export type Transition = Omit<EventData['episode.step'], 'action' | 'reward'> & { reward: number };

/** The calls of an episode's client, as `[request, response]` types. */
export interface EpisodeCalls {
  /** Responds once the setup is complete. Until this call, the episode is only prepared. */
  begin: [object, Pick<Transition, 'observation'>];
  /** `action` has not been validated. */
  act: [{ action: unknown[] }, Transition];
  /** With `customReward`, follows each `act`. */
  reward: [{ reward: number }, object];
  /** Stores the world. */
  fork: [object, { event: string } & Pick<Transition, 'observation'>];
  /** Responds at once, even during an action. */
  heartbeat: [object, object];
  close: [object, object];
  /** Closes the episode unless a client has begun it, and responds at once. */
  evict: [object, object];
}

export type EpisodeCall = {
  [Name in keyof EpisodeCalls]: { name: Name } & EpisodeCalls[Name][0];
}[keyof EpisodeCalls];

/** The reason with which a sidecar rejects a call after its episode has ended. The play's outcome has the cause. */
export const EPISODE_ENDED = 'EpisodeEnded';

/** The outcome of an episode whose client sent no heartbeat for `clientTimeout`. */
export const CLIENT_LOST = 'ClientLost';

/** The outcome of an episode that was prepared and never begun. It is not a trial. */
export const EPISODE_UNUSED = 'Unused';
