import { cpSync, existsSync, globSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { buildFleetManifest, buildLabManifest, buildPlaytestManifest, useSharedSandbox } from '../support/sandbox.ts';

const CARPET = { mods: [{ modrinth: 'carpet' }] };
const NO_COMPONENT = { jvmArgs: ['-Dlabfleet.component.disabled=true'] };
const LIST_POSITIONS = 'execute as @e run data get entity @s Pos';

describe('a run that starts from a snapshot', () => {
  const sandbox = useSharedSandbox();
  const execCommand = (lab, command) => sandbox.runOrFail('exec', lab, command);
  const readRestoration = async (lab) => (await sandbox.readEvents(lab, '--type', 'run.ready')).at(-1).data.restoration;
  const startLab = async (name, spec) => {
    await sandbox.apply(buildLabManifest(name, { world: { snapshot: 'built' }, ...spec }));
    return readRestoration(name);
  };

  beforeAll(async () => {
    await sandbox.apply(buildLabManifest('a', { frozen: true, ...CARPET }));
    await execCommand('a', 'summon minecraft:marker 40.5 64.0 0.5 {CustomName:"first",data:{text:"é\\n\\t\'"}}');
    await execCommand('a', 'player bot spawn at 0.123456789 64.0 0.5 facing 90 0 in minecraft:overworld in spectator');
    await vi.waitUntil(async () => (await execCommand('a', 'list')).includes('bot'), 30_000);
    await execCommand('a', 'summon minecraft:marker 0.5 64.0 0.5 {CustomName:"last"}');
    await execCommand('a', 'tag bot add runner');
    await sandbox.runOrFail('step', 'a', '2');
    await sandbox.runOrFail('snapshot', 'a', 'built');
  }, 120_000);

  test('restores the selector order and player NBT before the first tick, then ticks if the lab is not frozen', async () => {
    expect(await readRestoration('a')).toBeUndefined();
    expect(await startLab('ticking', CARPET)).toMatchObject({ status: 'exact', gameTime: 2, entityCount: 3 });
    expect(await execCommand('ticking', LIST_POSITIONS)).toMatch(/first.*bot.*0\.123456789d.*last/s);
    expect(await execCommand('ticking', 'execute if entity @a[tag=runner,gamemode=spectator]')).toMatch(/passed/);
    expect(await execCommand('ticking', 'tick query')).toContain('running normally');
    const worlds = globSync('**/world/level.dat', { cwd: sandbox.home }).map((path) => join(sandbox.home, path, '..'));
    expect(worlds.map((world) => existsSync(join(world, 'labfleet-entities.tsv')))).toEqual([false, false]);
  });

  test('restores a state file of version 1, which cannot resume a game', { tags: 'slow' }, async () => {
    const findPath = (pattern) => join(sandbox.home, globSync(pattern, { cwd: sandbox.home })[0]);
    const version1 = readFileSync(findPath('**/entities.tsv'), 'utf8')
      .replace(/2(\t\d+)\tdone/, '1$1')
      .replaceAll(/\t[^\t]*(\t\{.*)$/gm, '$1');
    expect(version1).toMatch(/^labfleet-entities\/1\t2\n/);
    const path = join(sandbox.directory, 'version1');
    const propertyPaths = globSync('**/server.properties', { cwd: sandbox.home }).map((file) =>
      join(sandbox.home, file),
    );
    const properties = propertyPaths.find((file) => readFileSync(file, 'utf8').includes('motd=labfleet a\n'));
    cpSync(join(properties, '../world'), path, { recursive: true });
    writeFileSync(join(path, 'labfleet-entities.tsv'), version1);

    const spec = { ...CARPET, world: { path } };
    expect(await startLab('first', spec)).toMatchObject({ status: 'exact', players: ['bot'] });
    expect(await startLab('resumed', { ...spec, jvmArgs: ['-Dlabfleet.resume=true'] })).toMatchObject({
      status: 'unverified',
      differences: [expect.stringContaining('does not record whether the load functions have run')],
    });
    await sandbox.runOrFail('delete', 'lab', 'first', 'resumed');
  });

  test('a plain restart loses the order and the player, and reports no restoration', async () => {
    await execCommand('ticking', 'forceload add 0 0 47 0');
    await sandbox.runOrFail('stop', 'ticking');
    await sandbox.runOrFail('start', 'ticking', '--wait', '300');
    expect(await execCommand('ticking', LIST_POSITIONS)).toMatch(/^last(?!.*bot).*first/s);
    expect(await readRestoration('ticking')).toBeUndefined();
    await sandbox.runOrFail('delete', 'lab', 'ticking');
  });

  test('is unverified without the component, and so is its fork', { tags: 'slow' }, async () => {
    expect(await startLab('detached', { ...CARPET, ...NO_COMPONENT })).toMatchObject({ status: 'unverified' });
    await sandbox.runOrFail('snapshot', 'detached', 'stateless');
    expect(await sandbox.runOrFail('fork', 'detached', 'copy')).toMatch(/not an exact copy.*no entity state/);
    await sandbox.runOrFail('delete', 'lab', 'detached', 'copy');
    expect(await startLab('old', { world: { snapshot: 'stateless' } })).toEqual({
      status: 'unverified',
      differences: [expect.stringContaining('no entity state')],
    });
    await sandbox.runOrFail('delete', 'lab', 'old');
  });

  test('names a player that cannot be spawned', async () => {
    await execCommand('a', 'forceload add 0 0 47 0');
    await execCommand('a', 'setblock 0 63 0 minecraft:obsidian');
    for (const command of ['gamemode survival bot', 'player bot look down', 'player bot attack continuous'])
      await execCommand('a', command);
    await sandbox.runOrFail('step', 'a', '2');
    await sandbox.runOrFail('snapshot', 'a', 'mining');
    const { status, differences } = await startLab('vanilla', { world: { snapshot: 'mining' } });
    expect([status, ...differences]).toEqual([
      'different',
      expect.stringContaining('Cannot spawn fake player bot, which requires Carpet'),
      expect.stringMatching(/^"bot" .* is missing/),
    ]);
    await sandbox.runOrFail('delete', 'lab', 'vanilla');
  });

  test('a trial has the fake player, and its loaded gate warns of the action that is not restored', async () => {
    const scenarios = [{ name: 'present', steps: [{ step: 1 }, { assert: 'if entity @a[tag=runner]' }] }];
    await sandbox.apply(
      buildFleetManifest('f', { ...CARPET, frozen: true, world: { snapshot: 'mining' } }),
      buildPlaytestManifest('p', { genre: 'test', fleet: 'f', trials: 1, scenarios }),
    );
    expect(await sandbox.runOrFail('explain', 'p')).toMatch(
      /Warning \(gate loaded.*The actions of "bot".*isMiningBlock/s,
    );
  });
});
