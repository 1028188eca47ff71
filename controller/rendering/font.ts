/** An upper-case 5x7 bitmap font, so that no system font is required. Each hex byte is one row, top row first. */
// oxfmt-ignore
const GLYPHS: Record<string, string> = {
  'A': '0e11111f111111', 'B': '1e11111e11111e', 'C': '0e11101010110e', 'D': '1e11111111111e', 'E': '1f10101e10101f',
  'F': '1f10101e101010', 'G': '0e11101711110e', 'H': '1111111f111111', 'I': '0e04040404040e', 'J': '0702020202120c',
  'K': '11121418141211', 'L': '1010101010101f', 'M': '111b1515111111', 'N': '11191513111111', 'O': '0e11111111110e',
  'P': '1e11111e101010', 'Q': '0e11111115120d', 'R': '1e11111e141211', 'S': '0f10100e01011e', 'T': '1f040404040404',
  'U': '1111111111110e', 'V': '11111111110a04', 'W': '11111115151b11', 'X': '11110a040a1111', 'Y': '11110a04040404',
  'Z': '1f01020408101f', '0': '0e11131519110e', '1': '040c040404040e', '2': '0e11010204081f', '3': '1e01010e01011e',
  '4': '02060a121f0202', '5': '1f101e0101110e', '6': '0608101e11110e', '7': '1f010204080808', '8': '0e11110e11110e',
  '9': '0e11110f01020c', ' ': '00000000000000', '-': '0000000e000000', '_': '0000000000001f', '.': '00000000000004',
  ',': '00000000040408', ':': '00000400000400', '?': '0e110102040004',
};

/** Returns the column and row of each set dot in the glyph of `character`. */
export function getGlyphDots(character: string): [number, number][] {
  const rows = Buffer.from(GLYPHS[character.toUpperCase()] ?? GLYPHS['?']!, 'hex');
  return [...rows].flatMap((bits, y) =>
    [0, 1, 2, 3, 4].filter((x) => bits & (0b10000 >> x)).map((x): [number, number] => [x, y]),
  );
}
