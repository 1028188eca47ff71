// Rules for entries of `properties` that conflict with labfleet's values, or that the game would ignore.

import { findNearestName, normalizeName } from '../../util/spelling.ts';

const splitWords = (text: string): string[] => text.trim().split(/\s+/);

/** The keys of `server.properties` in Minecraft 26.2. */
export const SERVER_PROPERTY_KEYS = splitWords(`
  accepts-transfers allow-flight broadcast-console-to-ops broadcast-rcon-to-ops bug-report-link
  chat-spam-threshold-seconds command-spam-threshold-seconds difficulty enable-code-of-conduct enable-jmx-monitoring
  enable-query enable-rcon enable-status enforce-secure-profile enforce-whitelist entity-broadcast-range-percentage
  force-gamemode function-permission-level gamemode generate-structures generator-settings hardcore hide-online-players
  initial-disabled-packs initial-enabled-packs level-name level-seed level-type log-ips
  management-server-allowed-origins management-server-enabled management-server-host management-server-port
  management-server-secret management-server-tls-enabled management-server-tls-keystore
  management-server-tls-keystore-password max-chained-neighbor-updates max-players max-tick-time max-world-size motd
  network-compression-threshold online-mode op-permission-level pause-when-empty-seconds player-idle-timeout
  prevent-proxy-connections query.port rate-limit rcon.password rcon.port region-file-compression require-resource-pack
  resource-pack resource-pack-id resource-pack-prompt resource-pack-sha1 server-ip server-port simulation-distance
  spawn-protection status-heartbeat-interval sync-chunk-writes text-filtering-config text-filtering-version
  use-native-transport view-distance white-list`);

/** The keys that the sidecar writes, each with its replacement. */
const MANAGED_PROPERTIES = new Map([
  ['server-ip', 'Use `expose` or `labfleet forward` to reach the server'],
  ['server-port', 'Use `ports.server`'],
  ['query.port', 'Use `ports.server`'],
  ['enable-rcon', 'Remove it: RCON is always enabled'],
  ['rcon.port', 'Use `ports.rcon`'],
  ['rcon.password', 'Remove it: each lab has a generated password'],
  ['level-name', 'Use `world` to select the world'],
]);

/** Former property keys and common game rule names, normalized, each with the current name of the game rule. */
const GAME_RULES = new Map(
  [
    ['allow-nether', 'allow_entering_nether_using_portals'],
    ['enable-command-block', 'command_blocks_work'],
    ['announce-player-achievements', 'show_advancement_messages'],
    ['doMobSpawning', 'spawn_mobs'],
    ['doDaylightCycle', 'advance_time'],
    ['doWeatherCycle', 'advance_weather'],
    ...splitWords(`pvp spawn_monsters spawn_mobs advance_time advance_weather keep_inventory mob_griefing
      random_tick_speed fall_damage immediate_respawn command_blocks_work`).map((name) => [name, name]),
  ].map(([key = '', gameRule]) => [normalizeName(key), gameRule]),
);

/**
 * Returns an error message, or `undefined`. Accepts an unknown `key` that resembles no known key: a mod may read it.
 */
export function checkProperty(key: string, value: string): string | undefined {
  const replacement = MANAGED_PROPERTIES.get(key);
  if (replacement) return `labfleet sets ${key} itself. ${replacement}.`;
  if (key === 'pause-when-empty-seconds' && value !== '0')
    return `${key} must be 0, not ${JSON.stringify(value)}: a paused server runs no tick in a step. Remove it, and use \`frozen: true\` to stop ticks.`;
  if (SERVER_PROPERTY_KEYS.includes(key)) return undefined;

  const gameRule = GAME_RULES.get(normalizeName(key));
  if (gameRule)
    return `${key} is a game rule, which the server does not read from server.properties. Remove it, and run \`gamerule ${gameRule} ${value}\` in a playtest's \`setup\` or with \`labfleet exec\`.`;
  if (key === 'seed') return 'unknown server property seed. Use `world.seed`.';
  const nearestKey = findNearestName(key, SERVER_PROPERTY_KEYS, key.length < 12 ? 1 : 2);
  return nearestKey && `unknown server property ${key}. Did you mean ${nearestKey}?`;
}
