import { createTerminalError, getErrorMessage } from '../../util/failure.ts';

const MAX_STEP_COUNT = 1000;

/** An action is stored in one event, even if its steps are invalid. */
const MAX_BYTE_COUNT = 2 ** 20;

const createUsageError = (message: string): Error => createTerminalError('Usage', message);

/** Throws unless `action` can be sent and recorded. Its steps are validated when they are performed. */
export function assertIsAction(action: unknown): void {
  if (!Array.isArray(action) || Array.from(action).some((step) => typeof step !== 'object' || !step))
    throw createUsageError('An action must be a list of steps, such as [{ do: "jump" }, { step: 1 }].');
  if (action.length > MAX_STEP_COUNT)
    throw createUsageError(`The action has ${action.length} steps, and the limit is ${MAX_STEP_COUNT}.`);
  const byteCount = Buffer.byteLength(serializeAction(action));
  if (byteCount > MAX_BYTE_COUNT)
    throw createUsageError(`The action has ${byteCount} bytes of JSON, and the limit is ${MAX_BYTE_COUNT}.`);
}

function serializeAction(action: unknown[]): string {
  try {
    return JSON.stringify(action);
  } catch (error) {
    throw createUsageError(`The action is not JSON data: ${getErrorMessage(error)}`);
  }
}
