// Builds a GGUF file of a one-layer Llama model with random weights. @huggingface/gguf serializes no tensors.

const VALUE_TYPE = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 };
const TOKEN_TYPE = { normal: 1, unknown: 2, control: 3, byte: 6 };
const ALIGNMENT = 32;
const WIDTH = 32;

const encodeUint32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
const encodeUint64 = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const encodeString = (value: string) => Buffer.concat([encodeUint64(Buffer.byteLength(value)), Buffer.from(value)]);

const ENCODERS = {
  uint32: encodeUint32,
  int32: encodeUint32,
  float32: (value: number) => Buffer.from(Float32Array.of(value).buffer),
  bool: (value: boolean) => Buffer.of(Number(value)),
  string: encodeString,
};

type Metadata = [key: string, type: keyof typeof ENCODERS, value: string | number | boolean | string[] | number[]];

function encodeMetadata([key, type, value]: Metadata): Buffer[] {
  const header = Array.isArray(value)
    ? [encodeUint32(VALUE_TYPE.array), encodeUint32(VALUE_TYPE[type]), encodeUint64(value.length)]
    : [encodeUint32(VALUE_TYPE[type])];
  return [encodeString(key), ...header, ...[value].flat().map((item) => ENCODERS[type](item as never))];
}

export const END_TOKEN = '</s>';

const formatByteToken = (byte: number) => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`;

/** Whole strings that a test can select with `logit_bias`. SentencePiece writes a space as U+2581. */
const WORD_TOKENS = [
  '\u2581',
  '<tool_call>\n',
  ...['e1', 'yes', 'no', 'run', 'list', 'finish', 'success'].map((word) => `"${word}"`),
];

const VOCABULARY: [token: string, type: number][] = [
  ['<unk>', TOKEN_TYPE.unknown],
  ['<s>', TOKEN_TYPE.control],
  [END_TOKEN, TOKEN_TYPE.control],
  ...Array.from({ length: 256 }, (_, byte): [string, number] => [formatByteToken(byte), TOKEN_TYPE.byte]),
  ...WORD_TOKENS.map((token): [string, number] => [token, TOKEN_TYPE.normal]),
];

const TOKENS = VOCABULARY.map(([token]) => token);

export const getTokenId = (text: string) =>
  TOKENS.indexOf(text.length === 1 ? formatByteToken(text.charCodeAt(0)) : text);

const METADATA: Metadata[] = [
  ['general.architecture', 'string', 'llama'],
  ['llama.context_length', 'uint32', 32_768],
  ['llama.embedding_length', 'uint32', WIDTH],
  ['llama.feed_forward_length', 'uint32', WIDTH],
  ['llama.block_count', 'uint32', 1],
  ['llama.attention.head_count', 'uint32', 1],
  ['llama.attention.layer_norm_rms_epsilon', 'float32', 1e-5],
  ['tokenizer.ggml.model', 'string', 'llama'],
  ['tokenizer.ggml.tokens', 'string', TOKENS],
  ['tokenizer.ggml.token_type', 'int32', VOCABULARY.map(([, type]) => type)],
  ['tokenizer.ggml.add_space_prefix', 'bool', false],
];

const TENSOR_SHAPES: [name: string, dimensions: number[]][] = [
  ['token_embd', [WIDTH, TOKENS.length]],
  ['output', [WIDTH, TOKENS.length]],
  ...['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm'].map((name): [string, number[]] => [name, [WIDTH]]),
  ...['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'].map((name): [string, number[]] => [
    `blk.0.${name}`,
    [WIDTH, WIDTH],
  ]),
];

/** The weights are a function of their index, so every call returns the same bytes. */
export function buildRandomGguf(): Buffer {
  const tensorHeaders: Buffer[] = [];
  let weightCount = 0;
  for (const [name, dimensions] of TENSOR_SHAPES) {
    // The last two fields are the element type (0 is float32) and the byte offset, which `WIDTH` keeps aligned.
    tensorHeaders.push(
      encodeString(`${name}.weight`),
      encodeUint32(dimensions.length),
      ...dimensions.map(encodeUint64),
      encodeUint32(0),
      encodeUint64(weightCount * 4),
    );
    weightCount += dimensions.reduce((product, size) => product * size);
  }
  const header = Buffer.concat([
    Buffer.from('GGUF'),
    encodeUint32(3),
    encodeUint64(TENSOR_SHAPES.length),
    encodeUint64(METADATA.length),
    ...METADATA.flatMap(encodeMetadata),
    ...tensorHeaders,
  ]);
  const weights = Float32Array.from({ length: weightCount }, (_, index) => Math.sin(index ** 2) / 10);
  return Buffer.concat([
    header,
    Buffer.alloc((ALIGNMENT - (header.length % ALIGNMENT)) % ALIGNMENT),
    Buffer.from(weights.buffer),
  ]);
}
