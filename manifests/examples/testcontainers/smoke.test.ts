// Tests ../smoke-mod. Build it first, with Gradle or with:
//   labfleet build-mod --source ../smoke-mod --out build/libs/smoke.jar
import { assertPassed, LabContainer, type StartedLabContainer } from 'labfleet/testcontainers';
import { afterAll, beforeAll, expect, test } from 'vitest';

let lab: StartedLabContainer;

beforeAll(async () => {
  lab = await new LabContainer()
    .acceptEula() // only if you accept https://aka.ms/MinecraftEULA
    .withName('smoke') // so that `labfleet events smoke` shows the evidence afterwards
    .withMemory('1Gi')
    .withModrinth('fabric-api')
    .withMod('build/libs/*.jar')
    .start();
});

afterAll(() => lab?.stop());

test('the mod loads', async () => {
  expect(await lab.logs()).toContainEqual(expect.stringMatching(/Smoke mod .* loaded/));
});

test('a sample records the tick that it was taken at', async () => {
  const { to } = await lab.step(40);
  expect(await lab.exec('smoke sample')).toBe(`Sampled at tick ${to}`);
  expect(JSON.parse(String(await lab.readFile('audit/samples.jsonl')))).toMatchObject({ tick: to });
});

test('it passes a playtest', async () => {
  const result = await lab.playtest({
    scenarios: [{ name: 'answers', steps: [{ step: 20 }, { run: 'smoke version', expect: 'smoke' }] }],
  });
  // On a failure, the error lists each failed scenario with its reason and message.
  assertPassed(result);
});
