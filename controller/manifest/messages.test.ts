import { describe, expect, it } from 'vitest';
import { parseManifests } from './read.ts';

const renderManifest = (kind: string, spec: string) =>
  `apiVersion: labfleet.dev/v1alpha1\nkind: ${kind}\nmetadata: { name: one }\nspec:\n${spec.replaceAll(/^/gm, '  ')}\n`;
const renderLab = (spec: string) => renderManifest('Lab', `acceptEula: true\n${spec}`);
const renderFleet = (spec: string) => renderManifest('LabFleet', spec);
const renderSteps = (steps: string) =>
  renderManifest(
    'Playtest',
    `genre: test\nlab: one\nscenarios:\n- name: a\n  steps:\n${steps.replaceAll(/^/gm, '  ')}`,
  );

function getErrorMessage(text: string) {
  try {
    parseManifests(text, 'f');
    return '';
  } catch (error) {
    return (error as Error).message;
  }
}

describe('a value that needs quotes', () => {
  it.each([
    ['- { run: VALUE }', 'kill @e[type=item]'],
    ['- { run: VALUE, expect: Killed }', 'kill @e[type=item,limit=1]'],
    ['- { run: VALUE }', 'data merge storage a:b {x: 1, y: [2]}'],
    ['- { run: VALUE }', 'say one, two'],
    ['- { run: VALUE } # a comment', "say it's done: yes"],
    ['- { run: "say a, b: c", expect: VALUE }', 'Balance: 20'],
    ['- { run: list, expect: VALUE }', '[Server] hi'],
    ['- { assert: VALUE }', 'if block 0 64 0 lever[powered=true]'],
    ['- { assert: VALUE }', 'if score #state race matches 1'],
    ['- { observe: { entities: VALUE } }', '@e[type=tnt]'],
    ['- {\n    run: VALUE,\n    expect: Killed\n  }', 'kill @e[type=item]'],
    ['- run: VALUE', 'tellraw @a {"text": "hi"}'],
    ['- run: list\n  expect: VALUE', 'Balance: 20'],
    ['- run: list\n  expect: VALUE', 'online:'],
    ['- run: list\n  expect: VALUE', '[Server] hi'],
    ['- run: list\n  expect: VALUE', '[1, 2]'],
    ['- run: list\n  expect: VALUE', '{a: 1b}'],
    ['- run: list\n  expect: VALUE', '{a:1b}'],
    ['- run: list\n  expect: VALUE', '"bot" has 1'],
    ['- run: list\n  expect: VALUE', '* bot waves'],
    ['- run: list\n  expect: VALUE', '!help shown'],
    ['- run: list\n  matches: VALUE', '[0-9]+ of'],
    ['- { run: list, matches: VALUE }', '^a{1,2}'],
    ['- expectLog: VALUE', '[Bank] Saved: 1'],
    ['- observe:\n    entities: VALUE', '@e[type=tnt]'],
  ])('is shown quoted in %j with %j', (template, value) => {
    const quotedValue = `'${value.replaceAll("'", "''")}'`;
    expect(getErrorMessage(renderSteps(template.replace('VALUE', value)))).toContain(`: ${quotedValue}`);
    expect(getErrorMessage(renderSteps(template.replace('VALUE', quotedValue)))).toBe('');
  });

  it.each([
    [renderSteps(String.raw`- { run: list, expect: "\d+ players" }`), String.raw`expect: '\d+ players'`],
    [renderLab('properties: { motd: Hello, world }'), "motd: 'Hello, world'"],
    [renderLab('jvmArgs:\n- -Dgreeting=a: b'), 'Put it in quotes'],
    [renderLab('requiredMods:\n- [Mod] name'), 'needs quotes'],
  ])('is explained in %j', (text, expected) => expect(getErrorMessage(text)).toContain(expected));

  it.each([
    renderSteps('- { run: "kill @e[type=item]", expct: Killed }'),
    renderSteps('- run: kill @e[type=item,limit=1]\n  ticks: 3'),
    renderLab('mods: [{ modrinth: a, versoin: "1" }, { url: https://example.org/a.jar }] # a: b'),
  ])('is not suggested for another error in %j', (text) => {
    expect(getErrorMessage(text)).toMatch(/^f:\d+: /);
    expect(getErrorMessage(text)).not.toContain('quotes');
  });
});

it.each([
  ['assert: execute if entity @a', 'Write: if entity @a'],
  ['assert: /execute if entity @a run say ok', 'Write: if entity @a\n'],
  ['until: /unless entity @a', 'Write: unless entity @a'],
  ['assert: block 0 64 0 stone', 'Write: if block 0 64 0 stone'],
  ['assert: execute', 'expected a complete condition'],
  ['do: /player bot move forward', 'Write: move forward'],
  ['trigger: /trigger go set 2', 'Write: go set 2'],
  ['command: list', 'Did you mean run?'],
  ['run:list', 'put a space after the colon: run: list'],
  ['step: 1s', 'with no quotes or unit'],
  ['run: list\n   expect: a', 'indented too far'],
  ['{ until: if entity @a, timeout: 20 }', 'Did you mean ticks?'],
  ['wait: 20', 'Did you mean step?'],
  ['asert: if entity @a', 'Did you mean assert?'],
  ['RUN: list', 'Did you mean run?'],
  ['{ run: list, colour: red }', 'The fields here are: run, '],
])('suggests a correction for the step %j', (step, expected) => {
  expect(getErrorMessage(renderSteps(`- ${step}`))).toContain(expected);
});

it.each([
  [renderLab('jvm_args: []'), 'Did you mean jvmArgs?'],
  [renderLab('version: "26.2"'), 'Did you mean minecraft?'],
  [renderLab('preset: flat'), 'Move it to world.preset.'],
  [renderLab('mods: { modrinth: a }'), 'start each entry with "- "'],
  [renderFleet('template: { spec: { acceptEula: true } }\nmemory: 1G'), 'Move it to template.spec.memory or'],
  [renderManifest('Playtest', 'steps: []'), 'Move it to scenarios[].steps or'],
  [renderLab('properties: [a=b]'), 'write a map here'],
])('suggests a correction for the field in %j', (text, expected) => expect(getErrorMessage(text)).toContain(expected));

describe('a rejected setting', () => {
  it('is reported at its line, unless settings are ignored', () => {
    const text = renderLab('jvmArgs:\n- -Da=b\n- -Xmx1G\nproperties:\n  dificulty: hard');
    expect(getErrorMessage(text)).toMatch(/^f:8: spec.jvmArgs\[1\]: -Xmx1G .*`memory`.*\nf:10: .*difficulty\?$/);
    expect(parseManifests(text, 'f', { ignoreSettings: true })).toHaveLength(1);
  });

  const template = 'template: { spec: { acceptEula: true, jvmArgs: [-Xms3G] } }';
  it.each([
    ['variants: [{ name: a, spec: { jvmArgs: [-Xmx1G] } }]', 'spec.variants[0].spec.jvmArgs[0]: -Xmx1G'],
    ['matrix: [{ name: m, values: [{ name: a, spec: { properties: { pvp: no } } }] }]', 'gamerule pvp false'],
    ['variants: [{ name: a, spec: { memory: 4G } }, { name: b }]', 'in variant b, -Xms3G exceeds'],
  ])('is found in a fleet with %s', (overrides, expected) => {
    expect(getErrorMessage(renderFleet(`${template}\n${overrides}`))).toContain(expected);
  });

  it("compares -Xms with each variant's own memory", () => {
    expect(getErrorMessage(renderFleet(`${template}\nvariants: [{ name: a, spec: { memory: 4G } }]`))).toBe('');
  });
});
