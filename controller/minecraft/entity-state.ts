import { isDeepStrictEqual } from 'node:util';
import { sha256 } from '../util/digest.ts';
import { parseSnbt } from './snbt.ts';

// The entity state file, which the in-game component writes. The first line has the format, the game time and whether
// the load functions have run. Each other line has the tab-separated columns of one ticking entity, in tick order.
// Version 1 has neither the load functions nor the column of actions. Mods can write the file, so it is untrusted.

const OVERWORLD = 'minecraft:overworld';
const GAME_MODES = ['survival', 'creative', 'adventure', 'spectator'];
const MAX_NAME_LENGTH = 60;

/** The game writes these lists from hash tables, so their order can differ between two JVMs. */
const UNORDERED_LISTS = new Set('Tags attributes active_effects Gossips recipes toBeDisplayed'.split(' '));

/** The value of an action property that the component cannot read. */
const UNREADABLE = '?';

const HEADER = /^labfleet-entities\/(?:1\t(-?\d{1,15})|2\t(-?\d{1,15})\t(?:pending|done|unknown))$/;
const IDENTITY_COLUMNS = String.raw`^([\w.-]{1,200}:[\w./-]{1,200})\t([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\t(\w+)\t(\d{1,9})\t([^\t]*)\t`;
const ACTION_PROPERTY = String.raw`\w{1,40}=[\w.,;?-]{1,500}`;
const ENTITY_LINE_V1 = new RegExp(String.raw`${IDENTITY_COLUMNS}()(\{.*\})$`, 's');
const ENTITY_LINE_V2 = new RegExp(
  String.raw`${IDENTITY_COLUMNS}(${ACTION_PROPERTY}(?: ${ACTION_PROPERTY}){0,39})?\t(\{.*\})$`,
  's',
);

// Every sidecar loads this module, so it validates without zod, which takes 40 ms to load.
const ENTITY_KINDS = ['entity', 'dyingEntity', 'player', 'fakePlayer', 'activeFakePlayer'] as const;
const MAX_COORDINATE = 1e9;

const isCoordinateList = (value: unknown, length: number): value is number[] =>
  Array.isArray(value) &&
  value.length === length &&
  value.every((item) => typeof item === 'number' && Math.abs(item) <= MAX_COORDINATE);

export interface EntityRecord {
  dimension: string;
  uuid: string;
  /** A `player` has a real client. An `activeFakePlayer` has actions that version 1 of the file did not record. */
  kind: (typeof ENTITY_KINDS)[number];
  /** Its index in the order in which selectors find the entities of its dimension. */
  selectorIndex: number;
  name: string;
  /** The `name=value` pairs of a fake player, separated by spaces. PlayerActions.java defines them. */
  actions: string;
  snbt: string;
}

export interface EntityState {
  gameTime: number;
  entities: EntityRecord[];
}

/** Throws if `text` is not a complete entity state file. */
export function parseEntityState(text: string): EntityState {
  const [header = '', ...lines] = text.split('\n');
  const [, gameTimeV1, gameTime = gameTimeV1] = HEADER.exec(header) ?? [];
  if (gameTime === undefined) throw new Error('line 1 is not a "labfleet-entities" header of version 1 or 2');
  const linePattern = gameTimeV1 === undefined ? ENTITY_LINE_V2 : ENTITY_LINE_V1;
  if (lines.pop() !== '') throw new Error('the last line is truncated');
  const entities = lines.map((line, index) => {
    const [, dimension = '', uuid = '', kindText, selectorIndex, name = '', actions = '', snbt = ''] =
      linePattern.exec(line) ?? [];
    const kind = ENTITY_KINDS.find((candidate) => candidate === kindText);
    if (!kind) throw new Error(`line ${index + 2} is not an entity record`);
    return { dimension, uuid, kind, selectorIndex: Number(selectorIndex), name, actions, snbt };
  });
  return { gameTime: Number(gameTime), entities };
}

/** Omits a player whose name is not safe to use in a command. The comparison then reports that player as missing. */
export const listFakePlayers = ({ entities }: EntityState): EntityRecord[] =>
  entities.filter(
    ({ kind, name }) => (kind === 'fakePlayer' || kind === 'activeFakePlayer') && /^[\w.+-]{1,16}$/.test(name),
  );

/** Throws if the NBT of `player` has no valid position, rotation or game mode. */
export function buildSpawnCommand({ name, dimension, snbt }: EntityRecord): string {
  const nbt = (parseSnbt(snbt) ?? {}) as Record<string, unknown>;
  const gameMode = GAME_MODES.find((_, index) => index === nbt.playerGameType);
  if (!isCoordinateList(nbt.Pos, 3) || !isCoordinateList(nbt.Rotation, 2) || !gameMode)
    throw new Error(`the NBT of player ${name} has no valid Pos, Rotation and playerGameType`);
  // The game rejects an exponent, and moves an integer to the block's centre. Loading the NBT corrects the rounding.
  const formatNumbers = (numbers: number[]): string => numbers.map((number) => number.toFixed(6)).join(' ');
  return `player ${name} spawn at ${formatNumbers(nbt.Pos)} facing ${formatNumbers(nbt.Rotation)} in ${dimension} in ${gameMode}`;
}

/** Computes mc-agent-interface's `orderHash` for the overworld, and for each other dimension that has entities. */
export function computeOrderHashes({ entities }: EntityState): Record<string, string> {
  const living = entities.filter(({ kind }) => kind === 'entity');
  const byDimension = new Map([[OVERWORLD, []], ...Map.groupBy(living, ({ dimension }) => dimension)]);
  return Object.fromEntries(
    Array.from(byDimension, ([dimension, members]) => [
      dimension,
      sha256(members.map(({ uuid }) => uuid).join(':')).slice(0, 16),
    ]),
  );
}

/** Returns one sentence for each difference between a snapshot's state and the state of the world restored from it. */
export function compareEntityStates(expected: EntityState, actual: EntityState): string[] {
  const expectedByUuid = new Map(expected.entities.map((entity) => [entity.uuid, entity]));
  const actualByUuid = new Map(actual.entities.map((entity) => [entity.uuid, entity]));
  return [
    ...(actual.gameTime === expected.gameTime
      ? []
      : [`The game time is ${actual.gameTime}, expected ${expected.gameTime}.`]),
    ...compareOrders(
      expected.entities.filter(({ uuid, dimension }) => actualByUuid.get(uuid)?.dimension === dimension),
      actual.entities.filter(({ uuid, dimension }) => expectedByUuid.get(uuid)?.dimension === dimension),
    ),
    ...expected.entities.flatMap((entity) => compareEntities(entity, actualByUuid.get(entity.uuid))),
    ...actual.entities
      .filter(({ uuid }) => !expectedByUuid.has(uuid))
      .map((entity) => `${describeEntity(entity)} was not a ticking entity in the snapshot.`),
  ];
}

const quoteName = (name: string): string => JSON.stringify(name.slice(0, MAX_NAME_LENGTH));

const describeEntity = ({ name, uuid }: EntityRecord): string => `${quoteName(name)} (${uuid})`;

/** `expected` and `actual` contain the same entities. */
function compareOrders(expected: EntityRecord[], actual: EntityRecord[]): string[] {
  const comparators = {
    tick: (): number => 0,
    selector: (left: EntityRecord, right: EntityRecord): number => left.selectorIndex - right.selectorIndex,
  };
  const actualByDimension = Map.groupBy(actual, ({ dimension }) => dimension);
  return [...Map.groupBy(expected, ({ dimension }) => dimension)].flatMap(([dimension, members]) =>
    Object.entries(comparators).flatMap(([orderName, compare]) => {
      const actualOrder = actualByDimension.get(dimension)?.toSorted(compare) ?? [];
      const misplaced = members.toSorted(compare).find(({ uuid }, index) => uuid !== actualOrder[index]?.uuid);
      return misplaced
        ? [`The ${orderName} order in ${dimension} differs, first at ${describeEntity(misplaced)}.`]
        : [];
    }),
  );
}

function compareEntities(expected: EntityRecord, actual: EntityRecord | undefined): string[] {
  const description = describeEntity(expected);
  if (!actual && expected.kind === 'player') return [`${description} is a real player, who cannot be restored.`];
  if (actual?.dimension !== expected.dimension)
    return [`${description} is missing from ${expected.dimension}, or does not tick.`];
  const differences = [];
  const keys = expected.snbt === actual.snbt ? [] : findDifferentKeys(expected.snbt, actual.snbt);
  if (keys.length > 0) differences.push(`The NBT of ${description} differs in ${keys.map(quoteName).join(', ')}.`);
  if (expected.kind === 'activeFakePlayer')
    differences.push(`The actions of ${description}, such as move, use or sneak, are not restored. Send them again.`);
  const mismatches = compareActions(expected.actions, actual.actions);
  if (mismatches.length > 0)
    differences.push(`The actions of ${description} are not restored: ${mismatches.join(', ')}.`);
  return differences;
}

const parseActions = (text: string): Map<string, string> =>
  new Map(text === '' ? [] : text.split(' ').map((pair) => pair.split('=') as [string, string]));

/** Returns one clause for each recorded property that has another value, or that could not be read. */
function compareActions(expectedText: string, actualText: string): string[] {
  const actualValues = parseActions(actualText);
  return [...parseActions(expectedText)].flatMap(([name, expected]) => {
    const actual = actualValues.get(name) ?? UNREADABLE;
    if (expected === UNREADABLE || actual === UNREADABLE) return [`\`${name}\` cannot be read`];
    return actual === expected ? [] : [`\`${name}\` is ${actual} instead of ${expected}`];
  });
}

function findDifferentKeys(expectedSnbt: string, actualSnbt: string): string[] {
  const [expected = {}, actual = {}] = [expectedSnbt, actualSnbt].map(
    (snbt) => normalizeNbt(parseSnbt(snbt)) as Record<string, unknown>,
  );
  return Object.keys({ ...expected, ...actual }).filter((key) => !isDeepStrictEqual(expected[key], actual[key]));
}

/** Sorts the keys of each compound, and the items of each list in `UNORDERED_LISTS`. */
function normalizeNbt(value: unknown, key = ''): unknown {
  if (typeof value === 'bigint') return `${value}L`;
  if (Array.isArray(value)) {
    const items = value.map((item) => normalizeNbt(item));
    return UNORDERED_LISTS.has(key) ? items.map((item) => JSON.stringify(item)).toSorted() : items;
  }
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).toSorted(([left], [right]) => (left < right ? -1 : 1));
  return Object.fromEntries(entries.map(([name, member]) => [name, normalizeNbt(member, name)]));
}
