/** One RCON packet. On the wire: int32 length, id and type, little-endian; the UTF-8 payload; two NULs. */
export interface Frame {
  id: number;
  type: number;
  payload: string;
}

/** `command` and `loginResult` have the same value, and are distinguished by the direction of the frame. */
export const FrameType = { reply: 0, command: 2, loginResult: 2, login: 3 } as const;

/** The id of the response to an incorrect password, or to a command sent before authentication. */
export const AUTH_FAILURE_ID = -1;

/** The game splits a reply into fragments of this many UTF-16 code units, and does not mark the last fragment. */
export const FRAGMENT_LENGTH = 4096;

/** A code unit takes up to three bytes of UTF-8. */
export const MAX_FRAGMENT_BYTES = 3 * FRAGMENT_LENGTH;

const LENGTH_BYTES = 4;
const HEADER_BYTES = 12;
const TRAILER_BYTES = 2;
const OVERHEAD_BYTES = HEADER_BYTES + TRAILER_BYTES;

export function encodeFrame({ id, type, payload }: Frame): Buffer {
  const bytes = Buffer.alloc(OVERHEAD_BYTES + Buffer.byteLength(payload));
  bytes.writeInt32LE(bytes.length - LENGTH_BYTES, 0);
  bytes.writeInt32LE(id, 4);
  bytes.writeInt32LE(type, 8);
  bytes.write(payload, HEADER_BYTES);
  return bytes;
}

/**
 * Yields the frames in `chunks`, at any chunk boundaries. Throws as soon as a length field is invalid or exceeds
 * `maxPayloadBytes`.
 */
export async function* decodeFrames(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  maxPayloadBytes: number,
): AsyncGenerator<Frame, void> {
  let pending = Buffer.alloc(0);
  for await (const chunk of chunks) {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= LENGTH_BYTES) {
      const size = LENGTH_BYTES + pending.readInt32LE(0);
      if (size < OVERHEAD_BYTES || size > OVERHEAD_BYTES + maxPayloadBytes) {
        throw new RangeError(
          `An RCON frame must have ${OVERHEAD_BYTES} to ${OVERHEAD_BYTES + maxPayloadBytes} bytes, got ${size}`,
        );
      }
      if (pending.length < size) break;
      const payload = pending.toString('utf8', HEADER_BYTES, size - TRAILER_BYTES);
      yield { id: pending.readInt32LE(4), type: pending.readInt32LE(8), payload };
      pending = pending.subarray(size);
    }
  }
}
