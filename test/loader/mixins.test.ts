import { describe, expect, test } from 'vitest';
import { buildJavaMod } from '../support/java-mods.ts';
import { readAttemptEvidence, runPlaytest } from '../support/playtests.ts';
import { getFixtureModPath, buildLabManifest, createSandbox, buildModsSpec } from '../support/sandbox.ts';
import { buildMinimalPlaytest } from '../support/subjects.ts';
import { buildMixinMod, MIXINS } from './mixin-mods.ts';

const MOD_ID = 'ghost-names';
const SUMMON = { run: 'summon pig 0 64 0' };

async function runMixinPlaytest(sandbox, jars, subject, steps = [SUMMON, { step: 1 }]) {
  const spec = {
    lab: 'one',
    subject: [subject],
    setup: [{ run: 'forceload add 0 0' }],
    scenarios: [{ name: 'summons', steps }],
  };
  const result = await runPlaytest(
    sandbox,
    buildLabManifest('one', buildModsSpec(getFixtureModPath('smoke-1.0.0'), ...jars)),
    buildMinimalPlaytest('mixins', spec),
  );
  const { plays } = await readAttemptEvidence(sandbox, 'mixins');
  return { ...result, warnings: JSON.stringify(plays[0].gates.flatMap(({ warnings }) => warnings ?? [])) };
}

async function runMixin(name, subject, steps) {
  const sandbox = await createSandbox();
  return runMixinPlaytest(sandbox, [await buildMixinMod(sandbox, MOD_ID, MIXINS[name])], subject, steps);
}

describe('a mixin of the subject', () => {
  test.each(['working', 'workingWithMixinExtras'])('%s is Passed, and has its effect', async (name) => {
    const result = await runMixin(name, MOD_ID, [{ ...SUMMON, expect: 'Summoned new Ghost' }]);
    expect(result, result.message).toMatchObject({ code: 0, verdict: 'Passed', warnings: '[]' });
  });

  test.each([
    ['wrongSuperclass', "Super class 'java.util.Random' of GameMixin was not found"],
    ['missingTarget', '@Mixin target net.minecraft.world.AbsentClass was not found'],
    ['failedInjectionAtStart', "could not find any targets matching 'absentMethod'"],
    ['failedInjectionInPlay', "could not find any targets matching 'absentMethod'"],
    ['throwingInTick', 'Thrown by a handler'],
  ])('%s is Rejected, with the cause and the mod', async (name, expectedCause) => {
    const result = await runMixin(name, MOD_ID);
    expect(result, result.message).toMatchObject({ code: 1, verdict: 'Rejected' });
    expect(result.message).toContain(expectedCause);
    expect(result.message).toContain(MOD_ID);
  });

  test('throwingInCommand is Rejected, although the game logs nothing', async () => {
    const result = await runMixin('throwingInCommand', MOD_ID);
    expect(result, result.message).toMatchObject({ code: 1, verdict: 'Rejected' });
  });
});

describe('a mixin of another mod', () => {
  test.each(['wrongSuperclass', 'missingTarget'])('%s is a warning that names that mod', async (name) => {
    const result = await runMixin(name, 'smoke');
    expect(result, result.message).toMatchObject({ code: 0, verdict: 'Passed' });
    expect(result.warnings).toContain(MOD_ID);
  });

  test.each(['failedInjectionAtStart', 'failedInjectionInPlay', 'throwingInTick'])(
    '%s breaks the play, which is Inconclusive and names that mod',
    async (name) => {
      const result = await runMixin(name, 'smoke');
      expect(result, result.message).toMatchObject({ code: 3, verdict: 'Inconclusive' });
      expect(result.message).toContain(MOD_ID);
    },
  );
});

// Mixin only logs a warning when the config is not `required`, and the server continues without the mixin.
test.each([
  [MOD_ID, 'Rejected', 'message'],
  ['smoke', 'Passed', 'warnings'],
])('a failed injection in an optional config: the subject %s is %s', async (subject, verdict, field) => {
  const sandbox = await createSandbox();
  const jar = await buildMixinMod(sandbox, MOD_ID, MIXINS.failedInjectionInPlay, { config: { required: false } });
  const result = await runMixinPlaytest(sandbox, [jar], subject);
  expect(result, result.message).toMatchObject({ verdict });
  expect(result[field]).toContain(MOD_ID);
});

// The trace has no frame in the mod's package: Mixin copies the handler into the game's class, under a name with the id.
test.each([
  [MOD_ID, 'Rejected', 'message'],
  ['smoke', 'Passed', 'warnings'],
])("a handler's uncaught exception is attributed to its mod: the subject %s is %s", async (subject, verdict, field) => {
  const sandbox = await createSandbox();
  const callInThread = `registerCommand("lookup", () -> {
    Thread thread = new Thread(() -> standin.entity.EntityTypes.isMonster("pig"));
    thread.start();
    while (thread.isAlive()) Thread.onSpinWait();
    return "done";
  });`;
  const jars = [
    await buildMixinMod(sandbox, MOD_ID, MIXINS.throwingInLookup),
    await buildJavaMod(sandbox, 'caller', callInThread),
  ];
  const result = await runMixinPlaytest(sandbox, jars, subject, [{ run: 'lookup' }, { step: 1 }]);
  expect(result, result.message).toMatchObject({ verdict });
  expect(result[field]).toContain(MOD_ID);
});

test('an absent mixin config is Rejected, with the file and the mod', async () => {
  const sandbox = await createSandbox();
  const jar = await buildMixinMod(sandbox, MOD_ID, MIXINS.working, { metadata: { mixins: ['absent.mixins.json'] } });
  const result = await runMixinPlaytest(sandbox, [jar], MOD_ID);
  expect(result, result.message).toMatchObject({ code: 1, verdict: 'Rejected' });
  expect(result.message).toContain('absent.mixins.json');
  expect(result.message).toContain(MOD_ID);
});
