// Locates entries by the rules of java.util.zip.ZipFile, with which the game and the loader open packs and jars. Zip
// libraries reject what Java ignores: leading and trailing bytes, disk numbers and the declared entry count.

import { isUtf8 } from 'node:buffer';
import { getFileNameLowLevel, parseExtraFields } from 'yauzl';

export interface ByteSource {
  size: number;
  /** Returns fewer than `length` bytes at the end of the source. */
  read(position: number, length: number): Promise<Buffer>;
}

export interface ZipEntry {
  flags: number;
  method: number;
  compressedSize: number;
  /** The uncompressed size in the central directory, which Java does not verify. */
  declaredSize: number;
  headerPosition: number;
  /** From the Unix mode in the external attributes. The entry's content is then the link's target. */
  isSymbolicLink: boolean;
}

interface EndRecord {
  position: number;
  directorySize: number;
  directoryOffset: number;
}

const SIGNATURES = {
  local: 'PK\x03\x04',
  central: 'PK\x01\x02',
  end: 'PK\x05\x06',
  end64: 'PK\x06\x06',
  locator64: 'PK\x06\x07',
};
const HEADER_BYTES = { local: 30, central: 46, end: 22, end64: 56, locator64: 20 };
const MAX_COMMENT_BYTES = 0xffff;
const MAX_ENTRIES = 1_000_000;
const MAX_DIRECTORY_BYTES = 256 * 2 ** 20;

/** The value of a 32-bit field whose actual value is in a ZIP64 record. */
const ZIP64_MARKER = 0xffff_ffff;

/** The compressed size of an empty deflate stream, which some tools write for a directory. */
const EMPTY_DEFLATE_BYTES = 2;

const UNIX_FILE_TYPE_MASK = 0o170_000;
const UNIX_SYMBOLIC_LINK = 0o120_000;

async function readHeader(
  source: ByteSource,
  type: keyof typeof SIGNATURES,
  position: number,
): Promise<Buffer | undefined> {
  if (position < 0 || position >= source.size) return undefined;
  const header = await source.read(position, HEADER_BYTES[type]);
  return header.length === HEADER_BYTES[type] && header.toString('latin1', 0, 4) === SIGNATURES[type]
    ? header
    : undefined;
}

async function findEndRecord(source: ByteSource): Promise<EndRecord> {
  const tailPosition = Math.max(0, source.size - HEADER_BYTES.end - MAX_COMMENT_BYTES);
  const tail = await source.read(tailPosition, source.size - tailPosition);
  for (let index = tail.length - HEADER_BYTES.end; index >= 0; index--) {
    index = tail.lastIndexOf(SIGNATURES.end, index, 'latin1');
    if (index < 0) break;
    const end = {
      position: tailPosition + index,
      directorySize: tail.readUInt32LE(index + 12),
      directoryOffset: tail.readUInt32LE(index + 16),
    };
    const directoryPosition = end.position - end.directorySize;
    // Before trailing bytes, a signature is an end record only if its offsets point to headers.
    const isEndRecord =
      index + HEADER_BYTES.end + tail.readUInt16LE(index + 20) === tail.length ||
      ((await readHeader(source, 'central', directoryPosition)) &&
        (await readHeader(source, 'local', directoryPosition - end.directoryOffset)));
    if (isEndRecord) return (await findZip64EndRecord(source, end)) ?? end;
  }
  throw new Error('the end of central directory record is missing');
}

async function findZip64EndRecord(source: ByteSource, end: EndRecord): Promise<EndRecord | undefined> {
  const locator = await readHeader(source, 'locator64', end.position - HEADER_BYTES.locator64);
  if (!locator) return undefined;
  const position = Number(locator.readBigUInt64LE(8));
  const record = await readHeader(source, 'end64', position);
  if (!record) return undefined;
  const directorySize = Number(record.readBigUInt64LE(40));
  const directoryOffset = Number(record.readBigUInt64LE(48));
  const isConsistent =
    [directorySize, ZIP64_MARKER].includes(end.directorySize) &&
    [directoryOffset, ZIP64_MARKER].includes(end.directoryOffset);
  return isConsistent ? { position, directorySize, directoryOffset } : undefined;
}

/** Returns the file entries by name. Of two entries with one name, the later one is kept. */
export async function readCentralDirectory(source: ByteSource): Promise<Map<string, ZipEntry>> {
  const { position, directorySize, directoryOffset } = await findEndRecord(source);
  const leadingBytes = position - directorySize - directoryOffset;
  if (leadingBytes < 0 || directorySize > MAX_DIRECTORY_BYTES)
    throw new Error(
      `the size (${directorySize}) or the offset (${directoryOffset}) of the central directory is invalid`,
    );

  const entries = new Map<string, ZipEntry>();
  let remaining = await source.read(position - directorySize, directorySize);
  while (remaining.length > 0) {
    const { name, entry, headerSize } = parseCentralHeader(remaining, leadingBytes);
    // `getEntry("a")` falls back to "a/", so an obfuscator can store a file under a directory's name.
    if (!/[/\\]$/.test(name)) entries.set(name, entry);
    else if (entry.compressedSize > EMPTY_DEFLATE_BYTES && entry.declaredSize > 0 && !entries.has(name.slice(0, -1)))
      entries.set(name.slice(0, -1), entry);
    if (entries.size > MAX_ENTRIES) throw new Error(`the central directory has more than ${MAX_ENTRIES} entries`);
    remaining = remaining.subarray(headerSize);
  }
  return entries;
}

function parseCentralHeader(
  header: Buffer,
  leadingBytes: number,
): { name: string; entry: ZipEntry; headerSize: number } {
  if (header.length < HEADER_BYTES.central || header.toString('latin1', 0, 4) !== SIGNATURES.central)
    throw new Error('a central directory header is invalid');
  const flags = header.readUInt16LE(8);
  const nameEnd = HEADER_BYTES.central + header.readUInt16LE(28);
  const extraEnd = nameEnd + header.readUInt16LE(30);
  const rawName = header.subarray(HEADER_BYTES.central, nameEnd);
  const extraFields = parseExtraFields(header.subarray(nameEnd, extraEnd));

  // The ZIP64 field holds only the values that overflowed, in the order of the calls below.
  const zip64 = extraFields.find(({ id }) => id === 1)?.data;
  let zip64Index = 0;
  const readField = (offset: number): number => {
    const value = header.readUInt32LE(offset);
    return value === ZIP64_MARKER && zip64 ? Number(zip64.readBigUInt64LE(8 * zip64Index++)) : value;
  };
  const declaredSize = readField(24);
  const compressedSize = readField(20);
  const headerOffset = readField(42);
  const method = header.readUInt16LE(10);
  const isSymbolicLink = (header.readUInt16LE(40) & UNIX_FILE_TYPE_MASK) === UNIX_SYMBOLIC_LINK;
  return {
    // macOS writes UTF-8 without setting the flag that declares it.
    name: isUtf8(rawName) ? rawName.toString() : getFileNameLowLevel(flags, rawName, extraFields, true),
    entry: { flags, method, compressedSize, declaredSize, headerPosition: leadingBytes + headerOffset, isSymbolicLink },
    headerSize: extraEnd + header.readUInt16LE(32),
  };
}

/** Returns the position of the entry's compressed bytes. Only the two lengths of the local header are used. */
export async function findDataPosition(source: ByteSource, entry: ZipEntry): Promise<number> {
  const header = await readHeader(source, 'local', entry.headerPosition);
  if (!header) throw new Error(`the local file header at offset ${entry.headerPosition} is invalid`);
  const position = entry.headerPosition + header.length + header.readUInt16LE(26) + header.readUInt16LE(28);
  if (position + entry.compressedSize > source.size)
    throw new Error(`the entry at offset ${entry.headerPosition} extends past the end of the file`);
  return position;
}
