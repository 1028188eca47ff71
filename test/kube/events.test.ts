import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { recordWarning } from '../../controller/kube/events.ts';
import { CONFIG_MAPS, getCoreType, TEST_HOST, useNamespace } from './cluster.ts';

const { admin, namespace } = useNamespace();

const createConfigMap = (name: string) => admin.create(CONFIG_MAPS, { ...CONFIG_MAPS, metadata: { namespace, name } });

test('a warning shows in kubectl describe', async () => {
  await recordWarning(admin, await createConfigMap('smoke'), 'HashMismatch', 'logger.jar is not what was pinned');
  const described = execFileSync('kubectl', ['--context', TEST_HOST.context, '-n', namespace, 'describe', 'cm/smoke']);
  expect(String(described)).toMatch(/Warning +HashMismatch .* labfleet +logger.jar is not what was pinned/);
});

test('a long message is truncated at a character boundary, on an object with a 253-character name', async () => {
  await recordWarning(admin, await createConfigMap('x'.repeat(253)), 'Crashed', '🧪'.repeat(1000));
  const { items } = await admin.list(getCoreType('Event'), { namespace, fieldSelector: 'reason=Crashed' });
  expect(items).toMatchObject([{ message: `${'🧪'.repeat(255)}…` }]);
});
