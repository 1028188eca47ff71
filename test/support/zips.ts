// Zips that Java reads and that zip libraries reject.

const CENTRAL_HEADER = 'PK\x01\x02';
const END_RECORD = 'PK\x05\x06';

function patchEndRecord(zip: Buffer, patch: (record: Buffer) => unknown) {
  const copy = Buffer.from(zip);
  patch(copy.subarray(copy.lastIndexOf(END_RECORD)));
  return copy;
}

function patchCentralHeaders(zip: Buffer, patch: (header: Buffer) => unknown) {
  const copy = Buffer.from(zip);
  for (let index = copy.indexOf(CENTRAL_HEADER); index >= 0; index = copy.indexOf(CENTRAL_HEADER, index + 1))
    patch(copy.subarray(index));
  return copy;
}

const prependBytes = (zip: Buffer, bytes: string) => Buffer.concat([Buffer.from(bytes), zip]);
const appendBytes = (zip: Buffer, bytes: string) => Buffer.concat([zip, Buffer.from(bytes)]);
const setDiskNumber = (zip: Buffer) => patchEndRecord(zip, (record) => record.writeUInt16LE(0xffff, 4));
const clearEntryCount = (zip: Buffer) => patchEndRecord(zip, (record) => record.writeUInt32LE(0, 8));
const setDeclaredSizes = (zip: Buffer, size: number) =>
  patchCentralHeaders(zip, (header) => header.writeUInt32LE(size, 24));

/** Each function transforms an ordinary zip without changing the files that Java reads from it. */
export const ZIP_VARIANTS: Record<string, (zip: Buffer) => Buffer> = {
  'leading bytes': (zip) => prependBytes(zip, '\0'.repeat(64)),
  'a leading shell script': (zip) => prependBytes(zip, '#!/bin/sh\nexec java -jar "$0"\n'),
  'trailing bytes': (zip) => appendBytes(zip, '\0'.repeat(1000)),
  'an end signature in trailing bytes': (zip) => appendBytes(zip, END_RECORD + 'x'.repeat(40)),
  'leading and trailing bytes': (zip) => appendBytes(prependBytes(zip, 'head'), 'tail'),
  'disk number 65535': setDiskNumber,
  'an entry count of 0': clearEntryCount,
  'understated sizes': (zip) => setDeclaredSizes(zip, 1),
  'wrong checksums': (zip) => patchCentralHeaders(zip, (header) => header.writeUInt32LE(1, 16)),
  "PackSquash's combination": (zip) =>
    prependBytes(setDiskNumber(clearEntryCount(setDeclaredSizes(zip, 0xffff_ff7f))), END_RECORD),
};
