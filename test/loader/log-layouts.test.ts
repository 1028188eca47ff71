import { expect, test } from 'vitest';
import { buildJavaMod } from '../support/java-mods.ts';
import { runPlaytest } from '../support/playtests.ts';
import { buildLabManifest, createSandbox, buildModsSpec } from '../support/sandbox.ts';
import { buildMinimalPlaytest } from '../support/subjects.ts';

/** Replaces the console's layout while the server starts, as console mods do. */
const renderLayoutMod = (pattern) => `
  var builder = org.apache.logging.log4j.core.config.builder.api.ConfigurationBuilderFactory.newConfigurationBuilder();
  var layout = builder.newLayout("PatternLayout").addAttribute("pattern", "${pattern}").addAttribute("disableAnsi", false);
  builder.add(builder.newAppender("Console", "Console").addAttribute("direct", true).add(layout));
  builder.add(builder.newRootLogger("INFO").add(builder.newAppenderRef("Console")));
  org.apache.logging.log4j.core.config.Configurator.reconfigure(builder.build());
  registerCommand("logerror", () -> {
    LOGGER.error("Cannot save", new IllegalStateException("The database is corrupt"));
    return "done";
  });`;

test.each([
  ['colored, with the level first', '%highlight{[%d{HH:mm:ss} %level] [%t]: [%logger{1}]} %msg%n', 'Passed'],
  ['with the logger name', '[%d{HH:mm:ss}] [%t/%level] (%logger{1}) %msg%n', 'Passed'],
  // Without a level, an error that has no stack trace is indistinguishable from any other line.
  ['with no prefix', '%msg%n', 'Inconclusive'],
])('under a layout %s, a lab becomes Ready and a stack trace is still attributed', async (_name, pattern, verdict) => {
  const sandbox = await createSandbox();
  const manifest = buildLabManifest(
    'one',
    buildModsSpec(await buildJavaMod(sandbox, 'layout', renderLayoutMod(pattern))),
  );
  const runSteps = (name, steps) =>
    runPlaytest(
      sandbox,
      manifest,
      buildMinimalPlaytest(name, { lab: 'one', subject: ['layout'], scenarios: [{ name, steps }] }),
    );

  const healthy = await runSteps('healthy', [{ step: 1 }]);
  expect(healthy, healthy.message).toMatchObject({ verdict });
  const consoleText = await sandbox.runOrFail('logs', 'one');
  expect(consoleText).toContain('RCON running');
  expect(consoleText).not.toContain('/INFO]: RCON running');

  const failing = await runSteps('failing', [{ run: 'logerror' }, { step: 1 }]);
  expect(failing, failing.message).toMatchObject({ code: 1, verdict: 'Rejected' });
  expect(failing.message).toMatch(/Cannot save|The database is corrupt/);
});
