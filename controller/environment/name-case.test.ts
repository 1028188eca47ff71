import { expect, it } from 'vitest';
import { applyActualNames } from './name-case.ts';

it.each([
  ['if entity @a[name=bot]', 'if entity @a[name=Bot]'],
  ['if entity @a[tag=a, name = !bot,limit=1]', 'if entity @a[tag=a, name = !Bot,limit=1]'],
  ['kill @e[name="bot"]', 'kill @e[name="Bot"]'],
  ['kill @e[name=bot2,tag=bot]', 'kill @e[name=bot2,tag=bot]'],
  ['say name=bot, bot', 'say name=bot, bot'],
])('rewrites `%s` to `%s`', (command, expected) => {
  expect(applyActualNames(command, new Map([['bot', 'Bot']]))).toBe(expected);
});
