// A model of which world each lab and snapshot has, and the fast-check commands that compare labfleet with it. A world
// is identified by a score that each play sets to a new value.

import * as fc from 'fast-check';
import { expect, vi } from 'vitest';
import { applyAndWait } from '../../controller/client/apply.ts';
import { forkLab } from '../../controller/client/fork.ts';
import type { Labfleet } from '../../controller/client/index.ts';
import { startLab, stopLab } from '../../controller/provisioning/lifecycle.ts';
import { GRACE_PERIOD_MS } from '../../controller/retention/prune.ts';
import { createDraft } from '../../crd/resource.ts';
import { buildTestLabSpec } from './sandbox.ts';

/** The score of a world that has not been played. */
const UNPLAYED = 0;
const LAB_NAMES = ['a', 'b'];
/** The names include a lab's, which a fork must not take, and one that labfleet gives to a replaced world. */
const SNAPSHOT_NAMES = ['b', 'a-run-2'];

interface LabModel {
  state: 'running' | 'stopped' | 'killed';
  score: number;
  /** The scores since the last clean stop. A user who accepts a lost world gets one of them. */
  recentScores: number[];
  /** The value of `world.snapshot`. */
  reference?: string;
}

const buildLabModel = (score: number, reference?: string): LabModel => ({
  state: 'running',
  score,
  recentScores: [score],
  reference,
});

export class WorldModel {
  readonly labs = new Map([['a', buildLabModel(UNPLAYED)]]);
  /** The score of each version, by snapshot name. */
  readonly snapshots = new Map<string, number[]>();
  changeCount = 0;
}

export interface WorldSystem {
  labfleet: Labfleet;
  executedCommands: string[];
  deletedBlobCount: number;
}

interface CommandContext {
  model: WorldModel;
  system: WorldSystem;
  labfleet: Labfleet;
  name: string;
  lab: LabModel;
  /** A random number, for a choice that depends on the model. */
  choice: number;
}

interface CommandDefinition {
  /** The states of a lab in which the command applies. */
  states: LabModel['state'][];
  weight: number;
  run: (context: CommandContext) => Promise<void>;
}

const pickItem = <T>(items: T[], choice: number) => items[choice % items.length];

export async function createModelLab(labfleet: Labfleet) {
  await applyAndWait(labfleet.client, createDraft('Lab', { name: 'a' }, buildTestLabSpec({ frozen: true })), '.');
}

async function readScore(labfleet: Labfleet, name: string) {
  using running = await labfleet.openLab(name);
  const reply = await running.exec('scoreboard players get world o', { allowFailure: true });
  return Number(/ has (\d+)/.exec(reply)?.[1] ?? UNPLAYED);
}

async function applySpecChanges({ labfleet, name }: CommandContext, changes: object) {
  const { spec } = await labfleet.get('Lab', name);
  return applyAndWait(labfleet.client, createDraft('Lab', { name }, { ...spec, ...changes, running: true }), '.');
}

/** Only after a kill may `restart` fail. It must then say that the world is lost, and succeed once that is accepted. */
async function restartLab({ labfleet, name, lab }: CommandContext, restart: () => Promise<unknown>) {
  try {
    await restart();
  } catch (error) {
    if (lab.state !== 'killed') throw error;
    expect(error.message).toMatch(/The world of run \d+ is lost/);
    await startLab(labfleet.client, name, { wait: 120, allowLostWorld: true }, new AbortController().signal);
    lab.score = await readScore(labfleet, name);
    expect(lab.recentScores).toContain(lab.score);
  }
  if (lab.state !== 'killed') lab.recentScores = [lab.score];
  lab.state = 'running';
}

async function playWorld({ model, labfleet, name, lab }: CommandContext) {
  using running = await labfleet.openLab(name);
  lab.score = ++model.changeCount;
  lab.recentScores.push(lab.score);
  await running.exec('scoreboard objectives add o dummy', { allowFailure: true });
  await running.exec(`scoreboard players set world o ${lab.score}`);
}

async function killLab({ labfleet, name, lab, choice }: CommandContext) {
  // These events have the process IDs of the server and of the sidecar.
  const eventType = pickItem(['run.ready', 'run.started'], choice);
  process.kill((await labfleet.events('Lab', name)).findLast(({ type }) => type === eventType).data.pid, 'SIGKILL');
  await labfleet.client.waitUntil('Lab', name, { done: (stored) => stored.status.latest.end !== undefined });
  lab.state = 'killed';
}

async function saveSnapshot({ model, labfleet, name, lab, choice }: CommandContext) {
  using running = await labfleet.openLab(name);
  const snapshotName = pickItem(SNAPSHOT_NAMES, choice);
  const scores = [...(model.snapshots.get(snapshotName) ?? []), lab.score];
  expect(await running.snapshot(snapshotName)).toMatchObject({ version: scores.length });
  model.snapshots.set(snapshotName, scores);
}

/** Returns each value of `world.snapshot` that differs from the one that `lab` has, with its score. */
const listVersions = (model: WorldModel, lab: LabModel) =>
  [...model.snapshots]
    .flatMap(([snapshotName, scores]) => [
      { reference: snapshotName, score: scores.at(-1) },
      ...scores.map((score, index) => ({ reference: `${snapshotName}@${index + 1}`, score })),
    ])
    .filter(({ reference }) => reference !== lab.reference);

/** Changes the lab's `world` to a version of a snapshot, and records the snapshot of the replaced world. */
async function restoreSnapshot(context: CommandContext) {
  const { model, name, lab, choice } = context;
  const version = pickItem(listVersions(model, lab), choice);
  const { status } = await applySpecChanges(context, { world: { snapshot: version.reference } });
  const keptName = status.replacedWorld.snapshot;
  // A snapshot that already has this world is reused.
  expect(model.snapshots.get(keptName)?.at(-1) ?? lab.score).toBe(lab.score);
  if (!model.snapshots.has(keptName)) model.snapshots.set(keptName, [lab.score]);
  model.labs.set(name, buildLabModel(version.score, version.reference));
}

async function forkToOtherName({ model, labfleet, name, lab }: CommandContext) {
  const forkName = LAB_NAMES.find((candidate) => candidate !== name);
  await labfleet.delete('Lab', forkName);
  await forkLab(labfleet.client, name, forkName);
  model.labs.set(forkName, buildLabModel(lab.score));
}

/** Prunes with the clock past the grace period, so that every unreachable blob is deleted. */
async function pruneStore({ model, system, labfleet, choice }: CommandContext) {
  const snapshotName = pickItem([undefined, undefined, ...model.snapshots.keys()], choice);
  const isReferenced = model.labs.values().some(({ reference }) => reference?.split('@')[0] === snapshotName);
  vi.setSystemTime(Date.now() + 2 * GRACE_PERIOD_MS);
  const report = await labfleet
    .prune(snapshotName ? { snapshots: [snapshotName] } : { olderThan: '1h' })
    .finally(() => vi.useRealTimers());
  system.deletedBlobCount += report.blobs.length;
  const deletedNames = report.evidence.filter(({ kind }) => kind === 'snapshot').map(({ name }) => name);
  expect(deletedNames).toEqual(snapshotName && !isReferenced ? [snapshotName] : []);
  for (const deletedName of deletedNames) model.snapshots.delete(deletedName);
}

const COMMANDS: Record<string, CommandDefinition> = {
  play: { states: ['running'], weight: 5, run: playWorld },
  stop: {
    states: ['running'],
    weight: 1,
    async run({ labfleet, name, lab }) {
      await stopLab(labfleet.client, name, {});
      lab.state = 'stopped';
    },
  },
  start: {
    states: ['stopped', 'killed'],
    weight: 3,
    run: (context) =>
      restartLab(context, () =>
        startLab(context.labfleet.client, context.name, { wait: 120 }, new AbortController().signal),
      ),
  },
  kill: { states: ['running'], weight: 1, run: killLab },
  rollout: {
    states: ['running', 'stopped', 'killed'],
    weight: 1,
    run: (context) =>
      restartLab(context, () =>
        applySpecChanges(context, { properties: { motd: `change ${++context.model.changeCount}` } }),
      ),
  },
  snapshot: { states: ['running'], weight: 2, run: saveSnapshot },
  restore: { states: ['running', 'stopped'], weight: 2, run: restoreSnapshot },
  fork: { states: ['running'], weight: 1, run: forkToOtherName },
  prune: { states: ['running', 'stopped', 'killed'], weight: 2, run: pruneStore },
};

export const COMMAND_NAMES = Object.keys(COMMANDS);

function buildCommand(
  commandName: string,
  labChoice: number,
  choice: number,
): fc.AsyncCommand<WorldModel, WorldSystem> {
  const { states, run } = COMMANDS[commandName];
  const pickLab = (model: WorldModel) =>
    pickItem(
      [...model.labs].filter(([, { state }]) => states.includes(state)),
      labChoice,
    );
  let labName = '';
  return {
    check: (model) =>
      pickLab(model) !== undefined && (commandName !== 'restore' || listVersions(model, pickLab(model)[1]).length > 0),
    async run(model, system) {
      const { labfleet } = system;
      const [name, lab] = pickLab(model);
      labName = name;
      system.executedCommands.push(commandName);
      await run({ model, system, labfleet, name, lab, choice });
      for (const [runningName, { state, score }] of model.labs)
        if (state === 'running') expect(await readScore(labfleet, runningName), `lab ${runningName}`).toBe(score);
    },
    toString: () => `${commandName}(${labName}, ${choice})`,
  };
}

export const COMMAND_ARBITRARIES = Object.entries(COMMANDS).flatMap(([commandName, { weight }]) =>
  Array.from({ length: weight }, () =>
    fc.tuple(fc.nat(1), fc.nat(59)).map(([labChoice, choice]) => buildCommand(commandName, labChoice, choice)),
  ),
);
