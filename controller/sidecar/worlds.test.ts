import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, vi } from 'vitest';
import { Spool } from '../events/spool.ts';
import { AuditedRconClient } from './audited-rcon-client.ts';
import { withConsistentWorld } from './worlds.ts';

const REPLIES: Record<string, string> = {
  'tick query': 'The game is running normallyTarget tick rate: 20.0 per second.',
  'save-all flush': 'Saved the game',
};

it('serializes snapshots, so that one does not unfreeze the game while another copies the world', async () => {
  await using home = await mkdtempDisposable(join(tmpdir(), 'labfleet-worlds-'));
  const spool = new Spool(join(home.path, 'spool'), 's');
  const rconClient = new AuditedRconClient(spool, { port: 0, password: '' });
  const send = vi
    .spyOn(rconClient, 'sendForResult')
    .mockImplementation(async (command) => ({ reply: REPLIES[command] ?? '' }));

  await Promise.all([withConsistentWorld(rconClient, () => sleep(5)), withConsistentWorld(rconClient, () => sleep(5))]);
  const oneSnapshot = [
    'tick query',
    'tick freeze',
    'save-off',
    'save-all flush',
    'labfleet:entities write',
    'labfleet:entities delete',
    'save-on',
    'tick unfreeze',
  ];
  expect(send.mock.calls.map(([command]) => command)).toEqual([...oneSnapshot, ...oneSnapshot]);
});
