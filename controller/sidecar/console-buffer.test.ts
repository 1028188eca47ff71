import { expect, test } from 'vitest';
import { ConsoleBuffer } from './console-buffer.ts';

test('a search covers the startup only on request, and reports lines that were dropped', () => {
  const buffer = new ConsoleBuffer();
  buffer.append('bank ready');
  buffer.markStartupEnd();
  buffer.append('bank saved');
  expect(buffer.findLine({ text: 'bank', after: 1 }).match).toEqual({ lineNumber: 2, line: 'bank saved' });
  expect(buffer.findLine({ text: 'ready', after: 2, includeStartup: true }).match?.lineNumber).toBe(1);
  expect(buffer.findLine({ text: 'saved', after: 2, includeStartup: true })).toEqual({ isTruncated: false });

  for (let index = 0; index < 5000; index++) buffer.append(`${index} ${'x'.repeat(1000)}`);
  expect(buffer.findLine({ text: 'saved', after: 1 })).toEqual({ isTruncated: true });
  expect(buffer.findLine({ text: '4999', after: 1 }).match?.lineNumber).toBe(5002);
});
