import { createTerminalError } from '../util/failure.ts';
import type { ToolContext } from './tool.ts';

/** Throws unless the user accepted the EULA when starting the server. No tool argument can accept it. */
export function assertEulaAccepted({ acceptEula }: ToolContext): void {
  if (acceptEula) return;
  throw createTerminalError(
    'EulaNotAccepted',
    'Only the user can accept https://aka.ms/MinecraftEULA. Ask them to start this server with --accept-eula, or with LABFLEET_ACCEPT_EULA=true.',
  );
}
