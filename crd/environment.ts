import * as z from 'zod';
import { Duration } from './common.ts';
import { VariantName } from './fleet.ts';
import { Ticks } from './steps.ts';

export const MAX_EPISODE_REQUEST_COUNT = 1000;

export const EnvironmentDriver = z.strictObject({
  maxTicks: Ticks.optional().describe('The number of ticks after which an episode is truncated. Default: 6000.'),
  clientTimeout: Duration.optional().describe(
    "The time without a heartbeat from the client after which an episode's lab is released. Default: `2m`.",
  ),
  customReward: z.boolean().optional().describe('The client computes the reward of each action. Default: `false`.'),
});
export type EnvironmentDriver = z.infer<typeof EnvironmentDriver>;

const EpisodeNumber = z.int().min(1);

const EpisodeRequest = z.strictObject({
  trial: EpisodeNumber.describe("The episode's number, which is unique across the variants."),
  variant: VariantName.describe('The variant that it plays.'),
  prefetch: z
    .boolean()
    .optional()
    .describe('No client waits for it yet, so it is prepared only with spare capacity. Default: `false`.'),
  parent: z
    .strictObject({
      trial: EpisodeNumber.describe('The number of the episode that was forked.'),
      event: z.string().max(1000).describe('The id of its `episode.forked` event.'),
    })
    .optional()
    .describe('The state that it continues from. Default: a fresh lab.'),
});
export type EpisodeRequest = z.infer<typeof EpisodeRequest>;

export const EpisodeRequests = z.strictObject({
  count: EpisodeNumber.describe('The highest episode number so far.'),
  requests: z
    .array(EpisodeRequest)
    .max(MAX_EPISODE_REQUEST_COUNT)
    .describe('The current and the prepared episode of each open environment.'),
});
export type EpisodeRequests = z.infer<typeof EpisodeRequests>;

export const EpisodeStatus = z.object({
  trial: z.int().describe("The episode's number."),
  lab: z.string().optional().describe('The name of its lab, until it has finished.'),
  outcome: z
    .object({
      blame: z.string().optional().describe('The failure class. Absent if nothing failed.'),
      reason: z.string().describe('The cause, as one word.'),
      message: z.string().describe('The cause, as a sentence.'),
    })
    .optional()
    .describe('Set once it has finished.'),
});
export type EpisodeStatus = z.infer<typeof EpisodeStatus>;
