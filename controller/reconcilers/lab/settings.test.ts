import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getProperties } from 'properties-file';
import { expect, it } from 'vitest';
import type { LabSpec } from '../../../crd/lab.ts';
import { SERVER_PROPERTY_KEYS } from './property-rules.ts';
import { findSettingProblems } from './settings.ts';

const getMessages = (spec: Partial<LabSpec>) =>
  findSettingProblems({ acceptEula: true, ...spec }).map(({ message }) => message);

it.each([
  [['-Xmx512M'], '`memory`'],
  [['-Xms1G -Xmx2G'], '`memory`'],
  [['-XX:MaxHeapSize=1g'], '`memory`'],
  [['-XX:MaxRAMPercentage=75'], '`memory`'],
  [['-XX:MaxRAM=4g'], '`memory`'],
  [['-Xms3G'], '`memory: 3072Mi`'],
  [['-Xms2049m'], '`memory: 2049Mi`'],
  [['-XX:InitialHeapSize=4294967296'], '`memory: 4096Mi`'],
  [['-XX:-ExitOnOutOfMemoryError'], 'OutOfMemoryError'],
  [['-cp', 'a.jar'], '`mods`'],
  [['--class-path=a.jar'], '`mods`'],
  [['-jar', 'server.jar'], '`minecraft`'],
  [['-Dfabric.addMods=a.jar'], '`mods`'],
  [['-Dfabric.modsFolder=mods'], '`mods`'],
  [['-Dmcagent.auditDir=x'], '`auditDir`'],
  [['-Duser.language=de'], 'user.language=en'],
  [['-Dfile.encoding=GBK'], 'file.encoding=UTF-8'],
  [['@user_jvm_args.txt'], 'List them in `jvmArgs`'],
  [['nogui'], 'main class'],
  [['-version'], 'exit'],
  [['-XX:+UseG1GC -XX:+AlwaysPreTouch'], 'its own entry'],
])('rejects jvmArgs %j', (jvmArgs, expected) => {
  expect(getMessages({ jvmArgs })).toEqual([expect.stringContaining(expected)]);
  expect(getMessages({ jvmArgs })[0]).toContain(jvmArgs[0]);
});

it('accepts JVM arguments that have no conflict', () => {
  const jvmArgs = ['-Xms2G', '-Xss2m', '-Xmn256m', '-XX:MaxMetaspaceSize=1g', '-XX:+UseZGC', '-Dfile.encoding=utf-8'];
  jvmArgs.push('--add-opens', 'java.base/java.lang=ALL-UNNAMED', '-Dgreeting=a b', '-Dmcagent.other=1', '-Dflag');
  expect(getMessages({ jvmArgs })).toEqual([]);
  expect(getMessages({ jvmArgs: ['-Xms3G'], memory: '3Gi' })).toEqual([]);
});

it.each([
  ['pause-when-empty-seconds', 60, 'pause-when-empty-seconds must be 0'],
  ['server-port', 25_565, '`ports.server`'],
  ['level-name', 'a', '`world`'],
  ['dificulty', 'hard', 'Did you mean difficulty?'],
  ['gamemdoe', 'creative', 'Did you mean gamemode?'],
  ['max_players', 2, 'Did you mean max-players?'],
  ['viewDistance', 2, 'Did you mean view-distance?'],
  ['whitelist', true, 'Did you mean white-list?'],
  ['simulaton-distanse', 2, 'Did you mean simulation-distance?'],
  ['seed', 1, '`world.seed`'],
  ['pvp', false, '`gamerule pvp false`'],
  ['spawn-monsters', false, '`gamerule spawn_monsters false`'],
  ['allow-nether', false, '`gamerule allow_entering_nether_using_portals false`'],
  ['enable-command-block', true, '`gamerule command_blocks_work true`'],
  ['keepInventory', true, '`gamerule keep_inventory true`'],
])('rejects the property %s: %s', (key, value, expected) => {
  expect(getMessages({ properties: { [key]: value } })).toEqual([expect.stringContaining(expected)]);
});

it('accepts known properties, and unknown properties that a mod or a later game version may read', () => {
  const unknownKeys = ['mymod.interval', 'resource-pack-sha256', 'query.host', 'enable-chat', 'constructor', 'debug'];
  const properties = Object.fromEntries([...unknownKeys, 'max-tick-time', 'motd'].map((key) => [key, 1]));
  expect(getMessages({ properties: { ...properties, 'pause-when-empty-seconds': 0 } })).toEqual([]);
});

const referenceDirectory = process.env.LABFLEET_REFERENCE;

it.runIf(referenceDirectory)("lists every key of a real server's server.properties", () => {
  const properties = getProperties(readFileSync(join(referenceDirectory!, 'real-output/server-26.2.properties')));
  expect(SERVER_PROPERTY_KEYS).toEqual(expect.arrayContaining(Object.keys(properties)));
});
