import type { Observation } from '../../crd/steps.ts';
import { getEffectiveReply } from '../minecraft/command-result.ts';
import { parseDataReply, isSyntaxError, parsePositions, parseScoreReply } from '../minecraft/replies.ts';
import { parseSnbt } from '../minecraft/snbt.ts';
import type { GameClient } from './game-client.ts';

const COMMON_BLOCKS = `air stone grass_block dirt bedrock water lava glass tnt gold_block iron_block diamond_block
  emerald_block redstone_block redstone_lamp lever stone_button oak_planks`
  .split(/\s+/)
  .map((name) => `minecraft:${name}`);

/** `value` is null if the target does not exist. `reply` is the game's reply to the query. */
export interface ObservationResult {
  value: unknown;
  reply?: string;
  isValid: boolean;
  event?: string;
}

export async function queryObservation(
  gameClient: GameClient,
  target: Observation,
  chat: readonly string[],
): Promise<ObservationResult> {
  const runQuery = async (command: string, parseReply: (reply: string) => unknown): Promise<ObservationResult> => {
    const response = await gameClient.execCommand(command);
    const reply = getEffectiveReply(response);
    const isValid = !isSyntaxError(reply) && response.unknownObjective === undefined;
    return { value: (isValid ? parseReply(reply) : null) ?? null, reply, isValid, event: response.event };
  };
  if (target.score) return runQuery(`scoreboard players get ${target.score}`, parseScoreReply);
  if (target.entities) return runQuery(`execute as ${target.entities} run data get entity @s Pos`, parsePositions);
  if (target.data) return runQuery(`data get ${target.data}`, parseNbtReply);
  if (target.block) return identifyBlock(gameClient, target.block, target.among ?? COMMON_BLOCKS);
  return { value: [...chat], isValid: true };
}

/** Returns the raw text if it is not valid SNBT, which happens when the game truncates a long array. */
function parseNbtReply(reply: string): unknown {
  const text = parseDataReply(reply);
  try {
    return text && parseSnbt(text);
  } catch {
    return text;
  }
}

async function identifyBlock(
  gameClient: GameClient,
  position: number[],
  candidateBlocks: string[],
): Promise<ObservationResult> {
  let errorReply: string | undefined;
  for (const block of candidateBlocks) {
    const { holds, reply, event } = await gameClient.testCondition(`if block ${position.join(' ')} ${block}`);
    if (holds) return { value: block, isValid: true, event };
    if (holds === undefined) errorReply ??= reply;
  }
  return { value: null, reply: errorReply, isValid: true };
}
