import { hash } from 'node:crypto';
import { expect, test } from 'vitest';
import { buildLabManifest, createSandbox } from '../support/sandbox.ts';

const TNT_UUID = '00000000-0000-0000-0000-000000000001';
const STAND_UUID = '00000000-0000-0000-0000-000000000002';

test(
  'a fork of a frozen lab has the same game time, fake player and order-dependent outcome',
  { tags: 'portable' },
  async () => {
    const sandbox = await createSandbox();
    const execCommand = (lab: string, command: string) => sandbox.runOrFail('exec', lab, command);
    const expectSameReply = async (command: string) => {
      const [original, fork] = await Promise.all([execCommand('a', command), execCommand('b', command)]);
      expect(fork, command).toBe(original);
      return fork;
    };
    await sandbox.apply(buildLabManifest('a', { frozen: true, mods: [{ modrinth: 'carpet' }] }));
    await execCommand('a', 'player bot spawn at 8.5 64.0 30.5 facing 45 10 in minecraft:overworld in spectator');
    await expect.poll(() => execCommand('a', 'list'), { timeout: 60_000 }).toContain('bot');
    await sandbox.runOrFail('step', 'a', '3');
    // The armor stand moves in the tick of the explosion only if it ticks after the TNT. A save lists its chunk first.
    await execCommand('a', 'summon minecraft:tnt 16.5 100.0 0.5 {fuse:1s,UUID:[I;0,0,0,1]}');
    await execCommand('a', 'summon minecraft:armor_stand 15.5 100.0 0.5 {Invulnerable:1b,UUID:[I;0,0,0,2]}');

    const { restoration } = await sandbox.runJson('fork', 'a', 'b');

    const orderHashes = { 'minecraft:overworld': hash('sha256', `${TNT_UUID}:${STAND_UUID}`).slice(0, 16) };
    expect(restoration).toMatchObject({ status: 'exact', differences: [], players: ['bot'], orderHashes });
    expect(await sandbox.readEvents('b', '--type', 'run.ready')).toMatchObject([{ data: { restoration } }]);
    expect(await expectSameReply('time query gametime')).toContain(String(restoration.gameTime));
    expect(await expectSameReply('data get entity bot Rotation')).toContain('[45.0f, 10.0f]');
    await Promise.all(['a', 'b'].map((lab) => sandbox.runOrFail('step', lab, '1')));
    const position = await expectSameReply('data get entity @e[type=minecraft:armor_stand,limit=1] Pos');
    expect(position).not.toContain('[15.5d, 100.0d, 0.5d]');
  },
);
