import { decode } from 'fast-png';
import { expect, test } from 'vitest';
import { buildStepEvent, buildObservationEvent, buildEventStream } from '../../test/support/recorded-play.ts';
import { renderMapFrames } from './frames.ts';
import { buildScenes } from './scenes.ts';
import { projectToPixel, computeViewport } from './viewport.ts';

const placeBot = (x: number, z: number) => ({ players: { bot: [x, 64, z] } });

test('J2: the player, its trail, a block and an entity are each drawn at their observed positions', () => {
  const play = buildEventStream('play', [
    buildObservationEvent(0, placeBot(0, 0)),
    buildStepEvent({ observe: { block: [8, 63, 0] } }, { value: 'minecraft:gold_block' }),
    buildObservationEvent(20, {
      ...placeBot(0, 8),
      watched: [{ what: { entities: '@e' }, value: [{ name: 'Pig', at: [8, 64, 8] }] }],
    }),
  ]);
  const { png, caption } = renderMapFrames(play).at(-1)!;
  const { data, width } = decode(png);
  const getColour = (x: number, z: number) => {
    const [column, row] = projectToPixel(computeViewport(buildScenes(play))!, [x, 0, z]);
    return Buffer.from(data as Uint8Array).readUIntBE((row * width + column) * 3, 3);
  };
  const [player, trail, block, entity, ground] = [
    [0, 8],
    [0, 3.5],
    [8.5, 0.5],
    [8, 8],
    [4.5, 4.5],
  ].map(([x, z]) => getColour(x!, z!));
  expect(trail).toBe(player);
  expect(new Set([player, block, entity, ground]).size).toBe(4);
  expect(caption).toMatch(/^Tick 20\..*bot at 0 64 8.*Pig at 8 64 8.*gold_block at 8 63 0/);
});

test('J2: frames are sampled evenly from the first change to the last, and unchanged scenes are skipped', () => {
  const ticks = Array.from({ length: 101 }, (_, tick) => tick);
  const walking = buildEventStream(
    'play',
    ticks.map((tick) => buildObservationEvent(tick, placeBot(tick, 0))),
  );
  const still = buildEventStream(
    'play',
    ticks.map((tick) => buildObservationEvent(tick)),
  );
  expect(renderMapFrames(walking, 3).map(({ tick }) => tick)).toEqual([0, 50, 100]);
  expect(renderMapFrames(walking, 1).map(({ event }) => event)).toEqual(['play#101']);
  expect(renderMapFrames(still).map(({ tick }) => tick)).toEqual([0, 100]);
});

test('an entity that was not queried again is captioned as seen earlier', () => {
  const observeStep = buildStepEvent({ observe: { entities: '@e' } }, { value: [{ name: 'Pig', at: [2, 64, 2] }] });
  expect(
    renderMapFrames(buildEventStream('play', [buildObservationEvent(0), observeStep, buildObservationEvent(9)])).at(-1)
      ?.caption,
  ).toMatch(/seen earlier.*Pig/);
});

test('frames are rendered for extreme coordinates and malformed observed values', () => {
  const watched = [
    { what: { entities: '@e' }, value: 'none' },
    { what: { block: [0, 0, 0] }, value: null },
  ];
  const play = buildEventStream('play', [
    buildObservationEvent(0, placeBot(-29e6, 0)),
    buildObservationEvent(1, { ...placeBot(29e6, 29e6), watched }),
  ]);
  expect(renderMapFrames(play).map(({ png }) => decode(png).width)).toEqual([512, 512]);
});

test('no frame is rendered if no position was observed', () => {
  expect(renderMapFrames(buildEventStream('play', [buildObservationEvent(0, { players: { bot: null } })]))).toEqual([]);
});
