import { expect, it } from 'vitest';
import {
  parseDataReply,
  parseGameTime,
  isSyntaxError,
  parsePlayerList,
  parseScoreReply,
  parseTestOutcome,
  parseTickState,
} from './replies.ts';

const formatRateReply = (value: string) => `Target tick rate: ${value} per second.\nAverage time per tick: 1.2ms`;

it.each<[string, (reply: string) => unknown, unknown]>([
  ['Unknown or incomplete command. See below for errorfoo<--[HERE]', isSyntaxError, true],
  ['Storage a:b has the following contents: "<--[HERE]"', isSyntaxError, false],
  ['The game time is 262 tick(s)', parseGameTime, 262],
  ['Timeline minecraft:day is at 362 tick(s)', parseGameTime, undefined],
  ['Test passed', parseTestOutcome, 'passed'],
  ['Test passed. Count: 2', parseTestOutcome, 'passed'],
  ['Test passed, count: 2Test passed, count: 1', parseTestOutcome, 'passed'],
  ['Test failed. Count: 3', parseTestOutcome, 'failed'],
  ['', parseTestOutcome, 'failed'],
  ['That position is not loaded', parseTestOutcome, undefined],
  ['Test passed has the following entity data: 1b', parseTestOutcome, undefined],
  [`The game is frozen${formatRateReply('20.0')}`, parseTickState, { frozen: true, rate: 20 }],
  [`The game is running normally${formatRateReply('2.5')}`, parseTickState, { frozen: false, rate: 2.5 }],
  [
    `The game is running, but can't keep up${formatRateReply('10000.0')}`,
    parseTickState,
    { frozen: false, rate: 10_000 },
  ],
  ['The game is frozen', parseTickState, undefined],
  ['#state has -6 [Who has 1 [x]]', parseScoreReply, -6],
  ["Can't get value of o for h; none is set", parseScoreReply, undefined],
  ['There are 0 of a max of 20 players online: ', parsePlayerList, []],
  ['There are 2 of a max of 20 players online: Alex, bot', parsePlayerList, ['Alex', 'bot']],
  ['Minecart with Chest has the following entity data: [1b]', parseDataReply, '[1b]'],
  ['1, 2, 3 has the following block data: {}', parseDataReply, '{}'],
  [
    'Storage a:b has the following contents: " has the following contents: "',
    parseDataReply,
    '" has the following contents: "',
  ],
  ['No entity was found', parseDataReply, undefined],
])('parses the reply %j', (reply, parse, expected) => {
  expect(parse(reply)).toEqual(expected);
});
