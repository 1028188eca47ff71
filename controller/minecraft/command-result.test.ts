import { expect, test } from 'vitest';
import { classifyCommand, findUncheckedObjectives, parseRconReply } from './command-result.ts';

test('the trailer is removed from the end of a reply, and a forged trailer earlier in the text is ignored', () => {
  const counts = { successCount: 0, failureCount: 1, failureMessageCount: 2 };
  expect(parseRconReply('no\u001E1 0 0\u001E0 1 2')).toEqual({ reply: 'no\u001E1 0 0', counts });
  expect(parseRconReply('a\u001Eb')).toEqual({ reply: 'a\u001Eb' });
});

test.each([
  ['bank balance', 'Kontostand: 20', '1 0 0', 'succeeded'],
  ['say hi', '', '1 0 0', 'succeeded'],
  ['function a:b', 'Running function a:b', '0 0 0', 'succeeded'],
  ['execute as @e run data get entity @s Fuse', 'Primed TNT has the following entity data: 8s', '1 2 0', 'succeeded'],
  ['player bot jump', '', '1 0 0', 'succeeded'],
  ['bank withdraw 5', 'Nicht genug Geld', '1 0 1', 'failed'],
  ['function a:b', 'Running function a:b', '0 1 0', 'failed'],
  ['kill @e[type=item]', 'No entity was found', '0 1 1', 'failed'],
  ['execute as bot run tag @s add red', '', '0 0 0', 'failed'],
  ['execute as @a run setblock 900 0 0 stone', '', '0 2 0', 'failed'],
  ['player bot jump', 'Can only manipulate existing players', '1 0 0', 'failed'],
  ['go', 'An unexpected error occurred while trying to execute that command', '1 0 0', 'failed'],
  ['enchant bot mending', 'Nothing changed. Targets either have no item in their hands or…', '0 1 1', 'failed'],
  ['clear bot diamond 0', 'No items were found on player bot', '0 1 1', 'failed'],
  ['clear bot', 'No items were found on player bot', '0 1 1', 'unchanged'],
  ['setblock 0 0 0 stone', 'Could not set the block', '0 1 1', 'unchanged'],
  ['op bot', 'Nothing changed. The player already is an operator', '0 1 1', 'unchanged'],
  ['team add red', 'A team already exists by that name', '0 1 1', 'unchanged'],
  ['setblock 900 0 0 stone', 'That position is not loaded', '0 1 1', 'invalid'],
  ['scoreboard players set a b 1', "Unknown scoreboard objective 'b'", '0 1 1', 'invalid'],
  ['foo', 'Unknown or incomplete command. See below for errorfoo<--[HERE]', '0 0 2', 'invalid'],
])('`%s` with the reply %j and the counts %s has the status %s', (command, reply, counts, status) => {
  expect(classifyCommand(command, parseRconReply(`${reply}\u001E${counts}`)).status).toBe(status);
});

test.each([
  ['setblock 0 0 0 stone', 'Changed the block at 0, 0, 0', 'succeeded'],
  ['setblock 0 0 0 stone', 'Could not set the block', 'unchanged'],
  ['kill @e', 'No entity was found', 'failed'],
  ['foo', 'Unknown or incomplete command. See below for errorfoo<--[HERE]', 'invalid'],
  ['bank withdraw 5', 'Not enough money', 'unverified'],
  ['execute as bot run tag @s add red', '', 'unverified'],
])('without the component, `%s` with the reply %j is %s', (command, reply, status) => {
  expect(classifyCommand(command, { reply }).status).toBe(status);
});

test.each([
  ['execute unless entity @a[scores={kils=1..}]', 'Test passed', ['kils']],
  ['/execute as @a[tag=x, scores = { a.b = 1, c=..2 }] run say hi', '', ['a.b', 'c']],
  ['execute unless entity @e[nbt={Tags:["x"]},scores={a=1}]', 'Test passed', ['a']],
  ['execute as @a run execute unless score @s a < #max b', '', ['a', 'b']],
  ['execute if score #n a matches 1', 'Test passed', []],
  ['execute as @a run say @a[scores={a=1}]', '', []],
  ['say @a[scores={a=1}]', '', []],
])('`%s` with the reply %j leaves the objectives %j unchecked', (command, reply, expected) => {
  expect(findUncheckedObjectives(command, reply)).toEqual(expected);
});
