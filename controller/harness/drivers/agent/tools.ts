import type { ChatCompletionFunctionTool } from 'openai/resources/chat/completions';
import * as z from 'zod';
import { type Agent, AGENT_TOOLS } from '../../../../crd/models.ts';
import { GameCondition, Observation, Step, Ticks } from '../../../../crd/steps.ts';
import type { AgentClaim } from '../../../events/event-types.ts';
import { truncateJson, truncateText, stringifyJson } from '../../../util/truncate.ts';
import type { ToolCall } from '../../../llm/completion.ts';
import { formatZodIssues, toPortableJsonSchema, parseJson } from '../../../util/json.ts';
import { TOPICS } from '../../../recipes/recipes.ts';
import type { GameSession, StepResult } from '../../../environment/game-session.ts';

export type ToolName = (typeof AGENT_TOOLS)[number];

export interface ToolResult {
  /** The content of the tool message. */
  text: string;
  /** The value that `LoopDetector` compares. It excludes text that depends on the game time. */
  comparisonKey: unknown;
  refused?: boolean;
  event?: string;
  /** Set by a valid `finish` call. */
  claim?: AgentClaim;
}

interface Tool {
  description: string;
  parameters: z.ZodType;
  execute(toolArguments: unknown, session: GameSession, causes: string[]): Promise<ToolResult>;
}

const MAX_VALUE_LENGTH = 4000;

const createTextResult = (text: string): ToolResult => ({ text, comparisonKey: text });

export const createRejection = (reason: string): ToolResult => ({
  ...createTextResult(`Refused: ${reason}`),
  refused: true,
});

export const getTruncatedState = ({ state }: GameSession): unknown => truncateJson(state, MAX_VALUE_LENGTH);

function toToolResult({ result, observed, value, event }: StepResult, session: GameSession): ToolResult {
  const truncatedResult = {
    result,
    observed: truncateText(observed, MAX_VALUE_LENGTH),
    value: truncateJson(value, MAX_VALUE_LENGTH),
  };
  const text = stringifyJson({ ...truncatedResult, game: getTruncatedState(session) });
  return { text, comparisonKey: [result, value], event, refused: result === 'refused' || undefined };
}

const performToolStep = async (step: Step, session: GameSession, causes: string[]): Promise<ToolResult> =>
  toToolResult(await session.performStep(step, causes), session);

function defineTool<S extends z.ZodType>(
  description: string,
  parameters: S,
  execute: (toolArguments: z.output<S>, session: GameSession, causes: string[]) => ToolResult | Promise<ToolResult>,
): Tool {
  return {
    description,
    parameters,
    async execute(toolArguments, session, causes) {
      const { data, error } = parameters.safeParse(toolArguments);
      return error ? createRejection(truncateText(formatZodIssues(error), 1000)) : execute(data, session, causes);
    },
  };
}

function lookUpTopic(name: string | undefined): ToolResult {
  const index = TOPICS.map((topic) => `${topic.name}: ${topic.summary}`).join('\n');
  if (name === undefined) return createTextResult(index);
  return createTextResult(
    TOPICS.find((topic) => topic.name === name)?.text ?? `There is no such topic. These exist:\n${index}`,
  );
}

const { player, do: action, trigger, run } = Step.shape;

// No tool makes an assertion, so an agent's incorrect guess is never reported as a failure of the subject.
const TOOLS: Record<ToolName, Tool> = {
  act: defineTool(
    'Make a player do a Carpet action, such as "move forward", "look at 0 64 0", "use" or "stop". With two angles, "look" and "turn" take the pitch first, then the yaw. It takes effect on the next tick.',
    z.strictObject({ do: action.unwrap(), player }),
    performToolStep,
  ),
  trigger: defineTool(
    'Make a player type /trigger with an objective, and perhaps "set N" or "add N".',
    z.strictObject({ trigger: trigger.unwrap(), player }),
    performToolStep,
  ),
  step: defineTool(
    'Let exactly this many ticks pass. There are 20 to a second.',
    z.strictObject({ ticks: Ticks }),
    ({ ticks }, session, causes) => performToolStep({ step: ticks }, session, causes),
  ),
  check: defineTool(
    'Ask whether a condition holds now, written as `execute` takes it, such as "if block 0 64 0 stone".',
    z.strictObject({ condition: GameCondition }),
    async ({ condition }, session, causes) => toToolResult(await session.checkCondition(condition, causes), session),
  ),
  observe: defineTool(
    'Look at one thing: a score, a block, entities, NBT or chat.',
    Observation,
    (observe, session, causes) => performToolStep({ observe }, session, causes),
  ),
  run: defineTool(
    'Run an operator command, and read its reply.',
    z.strictObject({ command: run.unwrap() }),
    async ({ command }, session, causes) => {
      const result = await session.performStep({ run: command }, causes);
      return { ...toToolResult(result, session), comparisonKey: result.observed };
    },
  ),
  recipes: defineTool(
    'Read how things are done in this version of the game. Without a topic, list the topics.',
    z.strictObject({ topic: z.string().optional() }),
    ({ topic }) => lookUpTopic(topic),
  ),
  finish: defineTool(
    'Stop playing, and report the outcome: "success" if the results that you read show that your goal is met, "failure" if they show that it is not or that something is broken, and "undetermined" otherwise. It must be the only call in its reply.',
    // `summary` is first, so that a model states its evidence before it selects `outcome`.
    z.strictObject({ summary: z.string(), outcome: z.enum(['success', 'failure', 'undetermined']) }),
    ({ summary, outcome }) => ({
      ...createTextResult('The play is over.'),
      claim: { outcome, summary: truncateText(summary, 500) },
    }),
  ),
};

export const listPermittedTools = ({ allow, deny }: Agent, genre: GameSession['genre']): ToolName[] =>
  AGENT_TOOLS.filter(
    (name) => (name !== 'run' || genre === 'test') && (allow?.includes(name) ?? true) && !deny?.includes(name),
  );

export const buildToolDefinition = (name: ToolName): ChatCompletionFunctionTool => ({
  type: 'function',
  function: { name, description: TOOLS[name].description, parameters: toPortableJsonSchema(TOOLS[name].parameters) },
});

/** Parses `call.arguments` and drops `null` values, which models send for omitted parameters. */
export const parseToolArguments = (call: ToolCall): unknown =>
  parseJson(call.arguments, (_key, value) => value ?? undefined);

export async function executeTool(
  call: ToolCall,
  permittedToolNames: readonly ToolName[],
  session: GameSession,
  causes: string[],
): Promise<ToolResult> {
  const name = permittedToolNames.find((candidate) => candidate === call.name);
  if (!name) return createRejection(`you have no such tool. Yours are: ${permittedToolNames.join(', ')}.`);
  const toolArguments = parseToolArguments(call);
  return toolArguments === undefined
    ? createRejection('the arguments are not a JSON object.')
    : TOOLS[name].execute(toolArguments, session, causes);
}
