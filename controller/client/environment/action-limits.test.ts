import { expect, test } from 'vitest';
import { assertIsAction } from './action-limits.ts';

test.each([
  [{ step: 1 }, 'must be a list of steps'],
  [[{ step: 1 }, null], 'must be a list of steps'],
  [Array(2), 'must be a list of steps'],
  [Array(1001).fill({ step: 1 }), 'has 1001 steps, and the limit is 1000'],
  [[{ do: 'é'.repeat(2 ** 19) }], 'has 1048587 bytes of JSON, and the limit is 1048576'],
  [[{ step: 1n }], 'is not JSON data'],
])('rejects action %#', (action, expected) => {
  expect(() => assertIsAction(action)).toThrow(expected);
});
