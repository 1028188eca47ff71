import { expect, test } from 'vitest';
import { GAME_SPEC, buildTestTranscript } from '../../../test/support/transcripts.ts';
import type { DatapackStatus, EventData } from '../../events/event-types.ts';
import { evaluateLoadedGate } from './loaded-gate.ts';

const UNDEFINED_CALL = { undefinedFunctions: [{ id: 'a:typo', file: 'data/a/function/load.mcfunction', line: 3 }] };

function evaluateGate(subject: string[] | undefined, pack: object, status?: Partial<DatapackStatus>) {
  const launched = {
    mods: [],
    datapacks: [{ name: 'a', ...pack }, { name: 'b' }],
  } as unknown as EventData['run.launched'];
  const datapacks = status && { enabled: ['a', 'b'], disabled: [], definedByWorld: [], ...status };
  const transcript = buildTestTranscript({
    boot: [
      ['run.launched', launched],
      ['run.ready', { pid: 1, loaded: [], datapacks }],
    ],
  });
  return evaluateLoadedGate({ ...GAME_SPEC, subject }, transcript);
}

test.each<[string, string, object, Partial<DatapackStatus>]>([
  ['fail', 'The game did not enable data pack a', {}, { enabled: ['b'] }],
  ['fail', 'a:typo in data/a/function/load.mcfunction:3', UNDEFINED_CALL, {}],
  ['indeterminate', 'Data pack a is disabled', {}, { enabled: ['b'], disabled: ['a'] }],
])('is %s for a subject, and a warning for another pack: %s', (expected, message, pack, status) => {
  const text = expect.stringContaining(message);
  for (const subject of [undefined, ['a']])
    expect(evaluateGate(subject, pack, status)).toMatchObject({ status: expected, observed: text });
  expect(evaluateGate(['b'], pack, status)).toMatchObject({ status: 'pass', warnings: [{ message: text }] });
});

test.each<[string, string, object, Partial<DatapackStatus> | undefined]>([
  ['pass', 'evidence without a status', {}, undefined],
  ['pass', 'a function that the world defines', UNDEFINED_CALL, { definedByWorld: ['a:typo'] }],
  ['pass', 'one ignored directory', { legacyDirectories: ['data/a/recipes'] }, {}],
  ['indeterminate', 'another order', {}, { enabled: ['b', 'a'] }],
  ['indeterminate', 'a failed query', {}, { enabled: [], error: 'timeout' }],
])('is %s for %s', (expected, _, pack, status) => {
  expect(evaluateGate(undefined, pack, status).status).toBe(expected);
});

test.each([
  ['exact', [], undefined],
  ['different', ['The tick order differs.'], [{ message: expect.stringMatching(/not an exact copy.*tick order/) }]],
  ['unverified', ['No entity state.'], [{ message: expect.stringMatching(/unverified.*No entity state/) }]],
])('warns unless the restoration of a snapshot is exact: %s', (status, differences, expectedWarnings) => {
  const transcript = buildTestTranscript({
    boot: [
      ['run.launched', { mods: [], datapacks: [] }],
      ['run.ready', { pid: 1, loaded: [], restoration: { status, differences } }],
    ],
  });
  const finding = evaluateLoadedGate({ ...GAME_SPEC, subject: undefined }, transcript);
  expect([finding.status, finding.warnings]).toMatchObject(['pass', expectedWarnings]);
});
