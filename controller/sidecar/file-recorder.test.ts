import * as fs from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { createTempDirectory } from '../../test/fixtures/minecraft.ts';
import { FileRecorder } from './file-recorder.ts';
import { OutputQuota } from './output-quota.ts';
import { UntrustedDirectory } from './untrusted-directory.ts';

async function startRecorder(files = {}, quota = new OutputQuota()) {
  const directory = await UntrustedDirectory.create(await createTempDirectory(files));
  const events = [];
  const spool = { record: ({ data }) => events.push(data), redactSecrets: String };
  const recorder = new FileRecorder(spool, 'audit', directory, quota);
  onTestFinished(() => recorder.close());
  await recorder.start();
  const scanChanges = async () => {
    await recorder.scanFiles();
    return events.splice(0);
  };
  return { recorder, events, scanChanges, getPath: (name) => join(directory.root, name) };
}

function overwriteBytes(path, position, text) {
  const descriptor = fs.openSync(path, 'r+');
  fs.writeSync(descriptor, text, position);
  fs.closeSync(descriptor);
}

it('reads and records only the appended bytes of a file above 64 MiB', async () => {
  const { scanChanges, getPath } = await startRecorder();
  const size = 65 * 2 ** 20;
  fs.writeFileSync(getPath('log'), Buffer.alloc(size, 'line\n'));
  expect((await scanChanges()).reduce((sum, { text }) => sum + text.length, 0)).toBe(size);
  await using file = await open(getPath('log'));
  const read = vi.spyOn(Object.getPrototypeOf(file), 'read');
  onTestFinished(() => read.mockRestore());
  for (const offset of [size, size + 4]) {
    fs.appendFileSync(getPath('log'), 'new\n');
    expect(await scanChanges()).toEqual([{ path: 'audit/log', offset, text: 'new\n' }]);
  }
  expect(read.mock.calls.reduce((sum, [buffer]) => sum + buffer.length, 0)).toBeLessThan(50_000);
});

it.each([
  ['truncation', (path) => fs.truncateSync(path, 0)],
  ['an edit in the middle', (path) => overwriteBytes(path, 50_000, 'b')],
  ['a longer file with another start', (path) => fs.writeFileSync(path, `b${'a'.repeat(100_000)}`)],
  ['a longer file with another end', (path) => overwriteBytes(path, 99_999, 'bb')],
  [
    'a longer replacement with another middle',
    (path) => {
      fs.writeFileSync(`${path}.new`, `${'a'.repeat(50_000)}b${'a'.repeat(60_000)}`);
      fs.renameSync(`${path}.new`, path);
    },
  ],
])('records the whole file after %s', async (_name, modifyFile) => {
  const { scanChanges, getPath } = await startRecorder({ log: 'a'.repeat(100_000) });
  await new Promise((resolve) => setTimeout(resolve, 25));
  modifyFile(getPath('log'));
  expect((await scanChanges()).filter(({ path }) => path)).toEqual([
    { path: 'audit/log', offset: 0, text: fs.readFileSync(getPath('log'), 'utf8') },
  ]);
});

it('detects an edit in the middle of an appended file in the last scan, and repeats no other file', async () => {
  const content = 'a'.repeat(100_000);
  const { recorder, events, scanChanges, getPath } = await startRecorder({ edited: content, intact: content });
  overwriteBytes(getPath('edited'), 50_000, 'b');
  for (const name of ['edited', 'intact']) fs.appendFileSync(getPath(name), 'c');
  expect(await scanChanges()).toMatchObject([{ offset: 100_000 }, { offset: 100_000 }]);
  await recorder.finish();
  expect(events).toEqual([{ path: 'audit/edited', offset: 0, text: fs.readFileSync(getPath('edited'), 'utf8') }]);
});

it('records a new file without a periodic scan, and no gap when it is then removed', async () => {
  const { events, scanChanges, getPath } = await startRecorder();
  fs.writeFileSync(getPath('brief'), 'text');
  await expect.poll(() => events.length).toBe(1);
  fs.rmSync(getPath('brief'));
  expect(await scanChanges()).toEqual([{ path: 'audit/brief', offset: 0, text: 'text' }]);
});

it.each(['new', 'existing', 'nested/new'])(
  'records a gap for %s if it is written and removed between scans',
  async (name) => {
    const { scanChanges, getPath } = await startRecorder({ existing: 'old', 'nested/other': '' });
    fs.appendFileSync(getPath(name), 'text');
    fs.rmSync(getPath(name));
    expect(await scanChanges()).toEqual([{ of: `audit/${name}`, why: expect.stringContaining('removed') }]);
  },
);

it('watches a new directory before its first scan', async () => {
  const { scanChanges, getPath } = await startRecorder();
  const watch = vi.spyOn(UntrustedDirectory.prototype, 'watch');
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  onTestFinished(() => {
    vi.useRealTimers();
    watch.mockRestore();
  });
  fs.mkdirSync(getPath('nested'));
  while (watch.mock.results.length === 0) await new Promise(setImmediate);
  await watch.mock.results[0].value;
  fs.writeFileSync(getPath('nested/brief'), 'text');
  fs.rmSync(getPath('nested/brief'));
  expect(await scanChanges()).toMatchObject([{ of: 'audit/nested/brief' }]);
});

it('watches a directory again after it is replaced', async () => {
  const { scanChanges, getPath } = await startRecorder({ 'nested/other': '' });
  fs.rmSync(getPath('nested'), { recursive: true });
  fs.mkdirSync(getPath('nested'));
  expect(await scanChanges()).toEqual([]);
  fs.writeFileSync(getPath('nested/brief'), 'text');
  fs.rmSync(getPath('nested/brief'));
  expect(await scanChanges()).toMatchObject([{ of: 'audit/nested/brief' }]);
});

it('neither reads nor watches the target of a symlink', async () => {
  const outside = await createTempDirectory({ secret: 'text' });
  const { scanChanges, getPath } = await startRecorder();
  fs.symlinkSync(outside, getPath('directory'));
  fs.symlinkSync(join(outside, 'secret'), getPath('file'));
  expect(await scanChanges()).toEqual([]);
  fs.appendFileSync(join(outside, 'secret'), 'more');
  fs.rmSync(join(outside, 'secret'));
  expect(await scanChanges()).toEqual([]);
});

it('records one gap for a file that exceeds the quota, and continues with other files', async () => {
  const { scanChanges, getPath } = await startRecorder({}, new OutputQuota(2 ** 20));
  fs.writeFileSync(getPath('large'), Buffer.alloc(2 ** 20));
  fs.writeFileSync(getPath('small'), 'text');
  expect(await scanChanges()).toEqual([
    { of: 'audit/large', why: expect.stringContaining('1 MiB') },
    { path: 'audit/small', offset: 0, text: 'text' },
  ]);
  expect(await scanChanges()).toEqual([]);
});
