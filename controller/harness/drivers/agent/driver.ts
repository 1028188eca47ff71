import type { Agent } from '../../../../crd/models.ts';
import { hasReason, getErrorMessage } from '../../../util/failure.ts';
import type { Spool } from '../../../events/spool.ts';
import type { AgentClaim } from '../../../events/event-types.ts';
import type { ModelClient, ModelReply } from '../../../llm/client.ts';
import { truncateText } from '../../../util/truncate.ts';
import type { ToolCall } from '../../../llm/completion.ts';
import type { BudgetTracker } from '../../../llm/usage.ts';
import type { DriverResult, GameSession, DriverTask } from '../../../environment/game-session.ts';
import { ConversationHistory } from './history.ts';
import { RETRY_PROMPTS, buildInitialPrompt } from './prompt.ts';
import { LoopDetector } from './loop-detector.ts';
import {
  parseToolArguments,
  buildToolDefinition,
  listPermittedTools,
  createRejection,
  type ToolName,
  type ToolResult,
  executeTool,
} from './tools.ts';

export interface AgentDeps {
  client: ModelClient;
  spool: Spool;
  budgetTracker: BudgetTracker;
  maxTurns: number;
}

const createExhaustedResult = (reason: string, message: string): DriverResult => ({
  result: 'exhausted',
  reason,
  message,
});

/**
 * Runs `agent` until it stops or reaches a limit. The result `done` does not imply a win, which the gates read from the
 * observations.
 */
export async function playAgent(
  session: GameSession,
  task: DriverTask,
  agent: Agent,
  deps: AgentDeps,
): Promise<DriverResult> {
  const permittedToolNames = listPermittedTools(agent, session.genre);
  if (permittedToolNames.length === 0)
    return {
      result: 'broke',
      reason: 'NoTools',
      message: `The agent has no permitted tool under genre ${session.genre}, \`agent.allow\` and \`agent.deny\`.`,
    };
  const history = new ConversationHistory(buildInitialPrompt(session, task, agent), agent.historyCharacters);
  const conversation = new Conversation(session, permittedToolNames, history, deps);
  try {
    for (let turnCount = 0; ; turnCount++) {
      const result = conversation.finalResult ?? checkLimits(turnCount, deps);
      if (result) return result;
      task.signal.throwIfAborted();
      await conversation.runTurn();
    }
  } catch (error) {
    if (hasReason(error, 'BudgetExceeded')) return createExhaustedResult('BudgetExceeded', getErrorMessage(error));
    throw error;
  }
}

function checkLimits(turnCount: number, { budgetTracker, maxTurns }: AgentDeps): DriverResult | undefined {
  if (turnCount >= maxTurns)
    return createExhaustedResult('OutOfTurns', `The agent reached its limit of ${maxTurns} turns.`);
  if (!budgetTracker.isPastSoftStop) return undefined;
  return createExhaustedResult(
    'SoftStop',
    `The agent reached the budget's soft stop, with ${budgetTracker.spent.tokens} tokens spent.`,
  );
}

/** A claim in the same reply as other calls was written before the model could read their results. */
function rejectBatchedFinish({ name }: ToolCall, calls: ToolCall[]): ToolResult | undefined {
  if (name !== 'finish' || calls.length === 1) return undefined;
  return createRejection('`finish` must be the only call in its reply. Read the other results, then call it again.');
}

class Conversation {
  readonly #session: GameSession;
  readonly #permittedToolNames: ToolName[];
  readonly #history: ConversationHistory;
  readonly #deps: AgentDeps;
  readonly #loopDetector = new LoopDetector();
  /** The ids of the events that are recorded as the causes of the next request. */
  #causes: string[] = [];
  #claim: AgentClaim | undefined;

  constructor(session: GameSession, permittedToolNames: ToolName[], history: ConversationHistory, deps: AgentDeps) {
    this.#session = session;
    this.#permittedToolNames = permittedToolNames;
    this.#history = history;
    this.#deps = deps;
  }

  get finalResult(): DriverResult | undefined {
    const { ending, tick } = this.#session.state;
    if (ending) return { result: 'done', reason: 'Ended', message: `The game reached \`${ending}\` by tick ${tick}.` };
    if (this.#claim !== undefined) {
      const message = `The agent stopped, and claims ${this.#claim.outcome}: ${JSON.stringify(this.#claim.summary)}`;
      return { result: 'done', reason: 'Finished', message, claim: this.#claim };
    }
    const { loopDescription } = this.#loopDetector;
    return loopDescription
      ? { result: 'broke', reason: 'Stuck', message: truncateText(loopDescription, 500) }
      : undefined;
  }

  async runTurn(): Promise<void> {
    const request = { messages: this.#history.messages, tools: this.#permittedToolNames.map(buildToolDefinition) };
    const reply = await this.#deps.client.complete(request, this.#causes);
    if (reply.incompleteReason || reply.calls.length === 0) return this.#addRetryPrompt(reply);
    const turn = [reply.message];
    this.#causes = [];
    for (const call of reply.calls)
      turn.push({ role: 'tool', tool_call_id: call.id, content: await this.#executeToolCall(call, reply) });
    this.#history.addTurn(turn);
  }

  /** Omits incomplete tool calls from the history, because an endpoint may reject a request that contains one. */
  #addRetryPrompt({ incompleteReason, message, text, event }: ModelReply): void {
    this.#loopDetector.recordIdleReply();
    this.#history.addTurn([
      incompleteReason || !text ? { role: 'assistant', content: text || '…' } : message,
      { role: 'user', content: RETRY_PROMPTS[incompleteReason ?? 'Silent'] },
    ]);
    this.#causes = [event];
  }

  /** Executes and records `call`, and returns the content of the tool message. */
  async #executeToolCall(call: ToolCall, { event: reply, calls }: ModelReply): Promise<string> {
    const hasEnded = this.finalResult !== undefined;
    const { text, comparisonKey, refused, event, claim } = hasEnded
      ? createRejection('the play is over.')
      : (rejectBatchedFinish(call, calls) ??
        (await executeTool(call, this.#permittedToolNames, this.#session, [reply])));
    const data = { ...call, result: text, refused };
    const causes = event ? [reply, event] : [reply];
    this.#causes.push(this.#deps.spool.record({ type: 'tool', actor: 'harness', data, causes }));
    if (hasEnded) return text;
    this.#claim = claim;
    this.#loopDetector.recordCall({
      tool: call.name,
      toolArguments: parseToolArguments(call),
      comparisonKey,
      game: this.#session.state,
    });
    return text;
  }
}
