import { parseTickState } from '../minecraft/replies.ts';
import type { AuditedRconClient } from './audited-rcon-client.ts';
import { withEntityStateFile } from './entity-restore.ts';

/** Runs `saveWorld` while the world's files are complete and do not change. Snapshots and steps run one at a time. */
export const withConsistentWorld = <T>(rconClient: AuditedRconClient, saveWorld: () => Promise<T>): Promise<T> =>
  rconClient.withClockLock(() => withWorldSavedAndFrozen(rconClient, saveWorld));

async function withWorldSavedAndFrozen<T>(rconClient: AuditedRconClient, task: () => Promise<T>): Promise<T> {
  const execCommand = async (command: string): Promise<string> =>
    (await rconClient.execCommand('sidecar', { command })).reply;
  const wasRunning = parseTickState(await rconClient.sendCommand('tick query'))?.frozen === false;
  if (wasRunning) await execCommand('tick freeze');
  const wasSaving = !(await execCommand('save-off')).includes('already');
  try {
    const saveReply = await execCommand('save-all flush');
    if (!saveReply.includes('Saved the game'))
      throw new Error(`Cannot snapshot the world: \`save-all flush\` replied: ${saveReply}`);
    return await withEntityStateFile(rconClient, task);
  } finally {
    if (wasSaving) await execCommand('save-on');
    if (wasRunning) await execCommand('tick unfreeze');
  }
}
