import type { EventData } from '../../../events/event-types.ts';
import { LOG_LIMITS } from './messages.ts';

export type LogRecorder = (data: EventData['script.log']) => unknown;

/** Wraps `recordLog` so that it applies `LOG_LIMITS`, and marks what it truncates or discards. */
export function limitLogs(recordLog: LogRecorder): LogRecorder {
  const { maxCount, maxLength } = LOG_LIMITS;
  let logCount = 0;
  return ({ message, line }) => {
    logCount++;
    if (logCount <= maxCount) {
      const truncatedMessage = message.length > maxLength ? `${message.slice(0, maxLength)}…` : message;
      recordLog({ message: truncatedMessage.toWellFormed(), line });
    } else if (logCount === maxCount + 1) {
      recordLog({ message: `game.log was called more than ${maxCount} times. Later messages are discarded.`, line });
    }
  };
}
