import { expect, test } from 'vitest';
import { findFunctionCalls, findTagEntries } from './function-calls.ts';

test.each<[string, string[]]>([
  ['function a:b', ['a:b']],
  ['  function a:b/c.d {x: 1}', ['a:b/c.d']],
  ['function b', ['minecraft:b']],
  ['function #a:b', ['#a:b']],
  ['schedule function a:b 1t append', ['a:b']],
  ['return run execute as @a run return run function a:b', ['a:b']],
  ['execute if function a:b unless function a:c run schedule function a:d 1', ['a:b', 'a:c', 'a:d']],
  ['execute as @e[name="x run say ]", nbt={a: \'}\'}] run function a:b', ['a:b']],
  ['execute if score #n run matches 1 if score run run = if run run function a:b', ['a:b']],
  ['execute if data storage a:s run run function a:b', ['a:b']],
  ['execute if data storage a:s score run function a:b', ['a:b']],
  ['execute as @a \\\r\n    run function a:\\\r\n  b', ['a:b']],
  ['$execute as $(who) run function a:b {x: $(x)}', ['a:b']],
  ['$function a:$(name)', []],
  ['$function $(namespace):b', []],
  ['# function a:b', []],
  ['# a comment \\\nfunction a:b', []],
  ['schedule clear a:b', []],
  ['say run function a:b', []],
  ['execute run say if function a:b run function a:c', []],
  ['execute if score if function matches 1', []],
  ['tellraw @a {text: "x", click_event: {command: "/execute run function a:b "}}', []],
  ['data modify storage a:s command set value "function a:b"', []],
])('the calls in %j are %j', (source, expected) => {
  expect(findFunctionCalls(source).map(({ id }) => id)).toEqual(expected);
});

test.each(['\n', '\r\n', '\r'])(
  'a call has the line on which its command starts, with the separator %j',
  (separator) => {
    const source = ['# comment', '', 'execute \\', 'run function a:b', 'function a:c'].join(separator);
    expect(findFunctionCalls(source).map(({ line }) => line)).toEqual([3, 5]);
  },
);

test('only the required entries of a tag are references', () => {
  const values = ['a:b', '#a:c', { id: 'a:d' }, { id: 'a:e', required: false }];
  expect(findTagEntries(`\uFEFF${JSON.stringify({ values })}`).map(({ id }) => id)).toEqual(['a:b', '#a:c', 'a:d']);
  expect(findTagEntries('{"values": [')).toEqual([]);
});
