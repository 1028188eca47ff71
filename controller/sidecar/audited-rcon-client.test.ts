import { expect, it } from 'vitest';
import { isStopCommand, isStoppedByExecute } from './audited-rcon-client.ts';

it('treats `execute … run stop` as a stop only if the reply confirms it', () => {
  const command = 'execute if entity @a run stop';
  expect([isStopCommand('/stop'), isStopCommand(command)]).toEqual([true, false]);
  expect([isStoppedByExecute(command, ''), isStoppedByExecute(command, 'Stopping the server')]).toEqual([false, true]);
});
