import { expect, test } from 'vitest';
import { containsTokens } from './tokens.ts';

test.each([
  ['Balance: 2', 'Balance: 2', true],
  ['Balance: 20', 'Balance: 2', false],
  ['Balance: 12', '2', false],
  ['Balance: -2', '2', false],
  ['Balance: -2', '-2', true],
  ['Balance: 2.5', '2', false],
  ['Balance: 1.2', '2', false],
  ['Balance: 2,000', '2', false],
  ['Balance is 10.', '10', true],
  ['Changed the block at 1, 64, 0', '64', true],
  ['has 20, then 2', '2', true],
  ['arena-2 is open', '2', true],
  ['smoke 1.0.0', 'smoke 1.0', false],
  ['smoke 1.0.10', 'smoke 1.0.1', false],
  ['Health: 20.0f', '20.0', true],
  ['Health: 20.05f', '20.0', false],
  ['The door is unlocked', 'locked', false],
  ['minecraft:stone_bricks', 'minecraft:stone', false],
  ['minecraft:stone', 'stone', true],
  ['Größe', 'Grö', false],
  ['The game is frozenTarget tick rate: 20.0', 'The game is frozen', true],
  ['The game is frozenTarget tick rate: 20.0', 'Target tick rate', true],
  ['Test passed. Count: 1Test passed', 'Count: 1', true],
  ['Created new objective [o]', '[o', true],
  ['There are 0 players online: ', 'online: ', true],
])('containsTokens(%j, %j) is %s', (text, expected, isFound) => {
  expect(containsTokens(text, expected)).toBe(isFound);
});
