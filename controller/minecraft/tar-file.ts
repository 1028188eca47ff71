import { createReadStream } from 'node:fs';
import { PassThrough, pipeline } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { createGunzip, createZstdDecompress } from 'node:zlib';
import type { ReadEntry } from 'tar';

const CHUNK_BYTES = 2 ** 20;

const TAR_FORMATS = {
  gzip: { offset: 0, magic: '\x1f\x8b', createDecoder: () => createGunzip({ chunkSize: CHUNK_BYTES }) },
  zstd: { offset: 0, magic: '\x28\xb5\x2f\xfd', createDecoder: () => createZstdDecompress({ chunkSize: CHUNK_BYTES }) },
  uncompressed: { offset: 257, magic: 'ustar', createDecoder: () => new PassThrough() },
};

export type TarFormat = keyof typeof TAR_FORMATS;

/** Detects the format from the first bytes of `file`, because a blob has no extension. */
export async function detectTarFormat(file: string): Promise<TarFormat | undefined> {
  const header = (await buffer(createReadStream(file, { end: 511 }))).toString('latin1');
  return (Object.keys(TAR_FORMATS) as TarFormat[]).find((format) =>
    header.startsWith(TAR_FORMATS[format].magic, TAR_FORMATS[format].offset),
  );
}

/** Yields the entries of the tar `file`. The caller may stop at any entry. */
export async function* iterateTarEntries(file: string, format: TarFormat): AsyncGenerator<ReadEntry> {
  const { entries } = await import('tar');
  // `pipeline` keeps an error listener on both streams. With `compose`, destroying a stream that has unread data emits
  // an unhandled `AbortError`, which ends the process. The reader of `tar` receives any error of the pipeline.
  const tar = pipeline(createReadStream(file), TAR_FORMATS[format].createDecoder(), () => {});
  try {
    yield* entries(tar.iterator({ destroyOnReturn: false }), { strict: true });
    // Parsing stops at the last entry. Drain the stream, so that its checksum is verified.
    await finished(tar.resume());
  } finally {
    tar.destroy();
  }
}
