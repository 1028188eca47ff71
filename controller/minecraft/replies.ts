/** All patterns for the game's replies, in one table because the wording changes between Minecraft versions. */
const REPLY_PATTERNS = {
  syntaxError: /<--\[HERE\]$/,
  // The second form is RCON's, for whatever the command dispatcher does not catch.
  exception: /^(?:An unexpected error occurred (?:while )?trying to execute that command|Error executing: )/,
  unknownObjective: /^Unknown scoreboard objective /,
  absentPlayer: /^Can only manipulate existing players/,
  gameTime: /^The game time is (\d+) tick\(s\)$/,
  // After a fork, such as `as @a`, each passing branch replies, and the replies are concatenated.
  testPassed: /^(?:Test passed(?:(?:\. Count|, count): \d+)?)+$/,
  // A fork suppresses errors, including "Test failed", so a false `if A if B` has an empty reply.
  testFailed: /^(?:Test failed(?:(?:\. Count|, count): \d+)?)?$/,
  tickState: /^The game is (frozen|sprinting|running).*?Target tick rate: (\d+\.\d+) per second/,
  score: /^.{1,256}? has (-?\d+) \[.*\]$/s,
  players: /^There are \d+ of a max of \d+ players online:(.*)$/,
  position: /(.+?) has the following entity data: \[([-\d.E]+)d, ([-\d.E]+)d, ([-\d.E]+)d\]/gs,
  data: /^.*? has the following (?:entity data|block data|contents): (.*)$/s,
};

/** Whether `reply` reports a syntax error, in which case the command did not run. */
export const isSyntaxError = (reply: string): boolean => REPLY_PATTERNS.syntaxError.test(reply);

/** Whether the command threw an exception. The game logs it only in debug mode, so `reply` may be the only evidence. */
export const isException = (reply: string): boolean => REPLY_PATTERNS.exception.test(reply);

export const isAbsentPlayer = (reply: string): boolean => REPLY_PATTERNS.absentPlayer.test(reply);

export const isUnknownObjective = (reply: string): boolean => REPLY_PATTERNS.unknownObjective.test(reply);

/** Parses the reply to `time query gametime`. */
export const parseGameTime = (reply: string): number | undefined => matchNumber(REPLY_PATTERNS.gameTime, reply);

/** Parses the reply to an `execute` that ends in a condition. Returns `undefined` if the game could not evaluate it. */
export function parseTestOutcome(reply: string): 'passed' | 'failed' | undefined {
  if (REPLY_PATTERNS.testPassed.test(reply)) return 'passed';
  return REPLY_PATTERNS.testFailed.test(reply) ? 'failed' : undefined;
}

/** Parses the reply to `tick query`. */
export function parseTickState(reply: string): { frozen: boolean; rate: number } | undefined {
  const match = REPLY_PATTERNS.tickState.exec(reply);
  return match ? { frozen: match[1] === 'frozen', rate: Number(match[2]) } : undefined;
}

/** Parses the reply to `scoreboard players get`. */
export const parseScoreReply = (reply: string): number | undefined => matchNumber(REPLY_PATTERNS.score, reply);

/** Parses the player names in the reply to `list`. */
export const parsePlayerList = (reply: string): string[] | undefined =>
  REPLY_PATTERNS.players.exec(reply)?.[1]?.trim().split(', ').filter(Boolean);

/** Returns the SNBT text in the reply to `data get`. */
export const parseDataReply = (reply: string): string | undefined => REPLY_PATTERNS.data.exec(reply)?.[1];

/** Parses the concatenated replies to `data get entity @s Pos`, one per entity. */
export const parsePositions = (reply: string): { name: string; at: number[] }[] =>
  // If `reply` lacks this substring, the pattern takes quadratic time.
  reply.includes(' has the following ')
    ? Array.from(reply.matchAll(REPLY_PATTERNS.position), ([, name = '', ...at]) => ({ name, at: at.map(Number) }))
    : [];

function matchNumber(pattern: RegExp, reply: string): number | undefined {
  const match = pattern.exec(reply);
  return match ? Number(match[1]) : undefined;
}
