import { expect, test } from 'vitest';
import {
  buildSpawnCommand,
  compareEntityStates,
  computeOrderHashes,
  listFakePlayers,
  parseEntityState,
} from './entity-state.ts';

const buildUuid = (digit) => '00000000-0000-0000-0000-000000000000'.replaceAll('0', String(digit));
const buildLine = (
  digit,
  { dimension = 'minecraft:overworld', kind = 'entity', index = digit, name = `e${digit}`, snbt = '{}' } = {},
) => `${[dimension, buildUuid(digit), kind, index, name, snbt].join('\t')}\n`;
const buildState = (lines, gameTime = 5) => parseEntityState(`labfleet-entities/1\t${gameTime}\n${lines.join('')}`);

const buildActionsFile = (actions) =>
  `labfleet-entities/2\t5\tdone\n${buildLine(1, { kind: 'fakePlayer', snbt: `${actions}\t{}` })}`;

test('orderHash covers the living entities of one dimension, without players', () => {
  const others = [
    buildLine(4, { kind: 'fakePlayer' }),
    buildLine(5, { kind: 'dyingEntity' }),
    buildLine(6, { kind: 'player' }),
  ];
  expect(computeOrderHashes(buildState([buildLine(1), ...others, buildLine(2), buildLine(3)]))).toEqual({
    'minecraft:overworld': 'c123c9f6126ec960',
  });
  expect(
    computeOrderHashes(buildState([1, 2, 3].map((digit) => buildLine(digit, { dimension: 'minecraft:the_end' })))),
  ).toEqual({
    'minecraft:overworld': 'e3b0c44298fc1c14',
    'minecraft:the_end': 'c123c9f6126ec960',
  });
});

test.each([
  ['', 'line 1'],
  ['labfleet-entities/2\t5\n', 'line 1'],
  ['labfleet-entities/2\t5\tother\n', 'line 1'],
  ['labfleet-entities/3\t5\tdone\n', 'line 1'],
  [`labfleet-entities/2\t5\tdone\n${buildLine(1)}`, 'line 2'],
  [buildActionsFile('forward'), 'line 2'],
  [buildActionsFile('forward=`1`'), 'line 2'],
  [buildActionsFile(`${'a=1 '.repeat(40)}a=1`), 'line 2'],
  [`labfleet-entities/1\t5\n${buildLine(1).trimEnd()}`, 'truncated'],
  [`labfleet-entities/1\t5\n${buildLine(1, { kind: 'other' })}`, 'line 2'],
  [`labfleet-entities/1\t5\n${buildLine(1, { dimension: 'a:b in creative' })}`, 'line 2'],
])('rejects the invalid file %j', (text, message) => {
  expect(() => parseEntityState(text)).toThrow(message);
});

test('a spawn command has only validated names and decimal numbers', () => {
  const snbt = '{Pos:[1.0E-7d,64.0d,-3.0d],Rotation:[90.0f,-5.5f],playerGameType:2}';
  const players = listFakePlayers(
    buildState([
      buildLine(1, { kind: 'fakePlayer', name: 'bot', dimension: 'minecraft:the_nether', snbt }),
      buildLine(2, { kind: 'fakePlayer', name: 'a kill', snbt }),
      buildLine(3, { kind: 'player', name: 'human', snbt }),
    ]),
  );
  expect(players.map(buildSpawnCommand)).toEqual([
    'player bot spawn at 0.000000 64.000000 -3.000000 facing 90.000000 -5.500000 in minecraft:the_nether in adventure',
  ]);
  expect(() => buildSpawnCommand({ ...players[0], snbt: snbt.replace('64.0d', '"~ ~"') })).toThrow('no valid Pos');
});

test.each([
  ['tick order', [buildLine(1), buildLine(2)], [buildLine(2), buildLine(1)], /^The tick order .* first at "e1"/],
  ['selector order', [buildLine(1), buildLine(2)], [buildLine(1, { index: 3 }), buildLine(2)], /^The selector order/],
  ['missing entity', [buildLine(1), buildLine(2)], [buildLine(2)], /^"e1" .* is missing/],
  ['dimension', [buildLine(1)], [buildLine(1, { dimension: 'a:b' })], /missing from minecraft:overworld/],
  ['additional entity', [buildLine(2)], [buildLine(1), buildLine(2)], /^"e1" .* was not a ticking entity/],
  ['real player', [buildLine(1, { kind: 'player' })], [], /is a real player/],
  ['action', [buildLine(1, { kind: 'activeFakePlayer' })], [buildLine(1, { kind: 'fakePlayer' })], /^The actions of/],
  [
    'NBT',
    [buildLine(1, { snbt: '{Items:[{count:1}],Air:1s,Pos:[1d,2d]}' })],
    [buildLine(1, { snbt: '{Items:[{count:2}],Air:1s,Pos:[2d,1d],Fire:1L}' })],
    /differs in "Items", "Pos", "Fire"\.$/,
  ],
])('reports one difference: %s', (_, expected, actual, message) => {
  expect(compareEntityStates(buildState(expected), buildState(actual))).toEqual([expect.stringMatching(message)]);
});

test.each([
  ['forward=1.0 actions=USE,-1,5,0,false,2,3', 'forward=1.0 actions=USE,-1,5,0,false,2,3', undefined],
  ['', 'forward=0.0', undefined],
  ['forward=1.0 isMiningBlock=true', 'forward=1.0 isMiningBlock=false', '`isMiningBlock` is false instead of true'],
  ['pose=?', 'pose=?', '`pose` cannot be read'],
  ['pose=STANDING forward=1.0', 'forward=0.0', '`pose` cannot be read, `forward` is 0.0 instead of 1.0'],
])('compares the actions %j with %j', (expected, actual, message) => {
  const differences = compareEntityStates(
    ...[expected, actual].map((text) => parseEntityState(buildActionsFile(text))),
  );
  expect(differences).toEqual(message ? [`The actions of "e1" (${buildUuid(1)}) are not restored: ${message}.`] : []);
});

test('reports another game time', () => {
  expect(compareEntityStates(buildState([]), buildState([], 6))).toEqual(['The game time is 6, expected 5.']);
});

test('ignores the order of keys, of lists from hash tables, and of dimensions', () => {
  const nether = buildLine(2, { dimension: 'minecraft:the_nether' });
  const expected = buildState([buildLine(1, { snbt: '{a:1L,attributes:[{id:"x",base:1d},{id:"y"}]}' }), nether]);
  const actual = buildState([nether, buildLine(1, { snbt: '{attributes:[{id:"y"},{base:1d,id:"x"}],a:1L}' })]);
  expect(compareEntityStates(expected, actual)).toEqual([]);
});
