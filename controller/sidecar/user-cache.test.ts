import { mkdtempDisposable, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { UntrustedDirectory } from './untrusted-directory.ts';
import { writeUserCache } from './user-cache.ts';

const NOTCH = { name: 'Notch', uuid: 'b50ad385-829d-3141-a216-7e7d7539ba7f', expiresOn: '2099-01-01 00:00:00 +0000' };

it.each([
  [
    'replaces a name in any case and keeps the others',
    'false',
    '[{"name":"NOTCH"},{"name":"b"}]',
    [NOTCH, { name: 'b' }],
  ],
  ['replaces a malformed file', 'false', '{', [NOTCH]],
  ['writes nothing in online mode', 'true', '[]', []],
])('%s', async (_title, onlineMode, content, expected) => {
  await using directory = await mkdtempDisposable(join(tmpdir(), 'labfleet-cache-'));
  const server = await UntrustedDirectory.create(directory.path);
  await server.write('usercache.json', content);
  await writeUserCache(server, { playerNames: ['Notch'], properties: { 'online-mode': onlineMode } });
  expect(JSON.parse(await readFile(join(directory.path, 'usercache.json'), 'utf8'))).toEqual(expected);
});
