import { expect, test } from 'vitest';
import { buildJavaMod } from '../support/java-mods.ts';
import { buildLabManifest, buildModsSpec, createSandbox } from '../support/sandbox.ts';

const AUDIT_COMMANDS = `
  registerCommand("writeaudit", () -> {
    try {
      java.nio.file.Files.writeString(java.nio.file.Path.of("audit/log.txt"), "line " + (++counter) + "\\n",
          java.nio.file.StandardOpenOption.CREATE, java.nio.file.StandardOpenOption.APPEND);
      java.nio.file.Files.delete(java.nio.file.Files.writeString(java.nio.file.Path.of("audit/brief.txt"), "text"));
      try (var file = new java.io.RandomAccessFile("audit/large.bin", "rw")) {
        file.setLength(600L << 20);
      }
    } catch (java.io.IOException error) {
      throw new RuntimeException(error);
    }
    LOGGER.info("written " + counter);
    return "done";
  });`;

test('appended, short-lived and oversized audit files are recorded or declared, and the console continues', async () => {
  const sandbox = await createSandbox();
  await sandbox.apply(buildLabManifest('a', buildModsSpec(await buildJavaMod(sandbox, 'auditor', AUDIT_COMMANDS))));
  await sandbox.runOrFail('exec', 'a', 'writeaudit');
  await sandbox.readEvents('a', '--type', 'file');
  await sandbox.runOrFail('exec', 'a', 'writeaudit');

  const events = (await sandbox.readEvents('a', '--type', 'file', '--type', 'gap')).map(({ data }) => data);
  expect(events.filter(({ path, text }) => path === 'audit/log.txt' && text)).toMatchObject([
    { offset: 0, text: 'line 1\n' },
    { offset: 7, text: 'line 2\n' },
  ]);
  expect(events.map(({ of, path }) => of ?? path)).toContain('audit/brief.txt');
  expect(events).toContainEqual({ of: 'audit/large.bin', why: expect.stringContaining('512 MiB') });
  await expect.poll(() => sandbox.runOrFail('logs', 'a', '--tail', '1')).toMatch(/^.*written 2$/);
});
