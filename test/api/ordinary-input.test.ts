import { expect, test } from 'vitest';
import { createTempFile } from '../fixtures/minecraft.ts';
import { ORDINARY_MANIFESTS } from '../support/ordinary-manifests.ts';
import { executeProgram } from '../support/programs.ts';
import { useController } from './fixture.ts';

// controller/manifest/read.test.ts checks labfleet against the same cases.

const fixture = useController({ started: false });

async function applyDryRun(file: string | Buffer) {
  const targetFlags = ['--context', 'testhost', '--namespace', fixture.controller.namespace];
  return executeProgram('kubectl', [
    ...targetFlags,
    'apply',
    '--dry-run=server',
    '--output',
    'json',
    '-f',
    await createTempFile(file),
  ]);
}

test.each(ORDINARY_MANIFESTS.filter((row) => 'specs' in row))(
  'kubectl parses $name as labfleet does',
  async ({ file, specs }) => {
    const { code, stdout, stderr } = await applyDryRun(file);
    expect(code, stderr).toBe(0);
    const applied = JSON.parse(stdout);
    expect((applied.items ?? [applied]).map(({ spec }: { spec: object }) => spec)).toEqual(specs);
  },
);

const rejectedByBoth = ORDINARY_MANIFESTS.filter((row) => 'cause' in row && !row.passesKubectl);

test.each(rejectedByBoth)('kubectl rejects $name as labfleet does', async ({ file }) => {
  const { code, stdout, stderr } = await applyDryRun(file);
  expect(code, stdout).toBe(1);
  expect(stderr).toMatch(/is invalid|unknown field|error parsing|no matches for kind|kind not set|'Kind' is missing/);
});
