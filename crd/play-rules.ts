// Validation patterns for game commands. They apply to the steps of a manifest, and to commands from a script or an
// agent.

/** An unquoted ` #` starts a YAML comment, which truncates a score condition to `if score`. */
export const COMPLETE_CONDITION = /^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]/;

/** Matches a condition or command that a YAML comment truncated at the position of a score holder or a tag. */
export const TRUNCATED_COMMAND =
  /(^| )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation(( [^ ]+){3})?))$|(^| run )function$/;

/** The game treats a line break as part of a command, and not as a command separator. */
export const LINE_BREAK = /[\r\n]/;

/** The `execute` subcommands that can modify the world. */
export const SIDE_EFFECT = /(^| )(run|store|function|summon)( |$)/;

/** The Carpet actions available to an ordinary player. `spawn`, `kill` and `shadow` need operator permissions. */
export const PLAYER_ACTION =
  /^(use|attack|jump|drop|dropStack|swapHands|move|look|turn|hotbar|sneak|unsneak|sprint|unsprint|mount|dismount|stop)( [-~^.a-z0-9 ]+)?$/;

export const TRIGGER = /^[A-Za-z0-9_.+-]+( (set|add) -?[0-9]+)?$/;

export const PLAYER_NAME = /^[A-Za-z0-9_]{1,16}$/;

/** The timeout of an `until` step that does not set `ticks`. */
export const DEFAULT_UNTIL_TICKS = 200;

/** The name of the scenario without player actions that labfleet adds to a `game` or a `sandbox`. */
export const IDLE_SCENARIO = 'idle-control';

/** A scenario with a `setup` of its own gets the control `idle-control.NAME`. */
export const isIdleControl = (scenarioName: string): boolean =>
  scenarioName === IDLE_SCENARIO || scenarioName.startsWith(`${IDLE_SCENARIO}.`);
