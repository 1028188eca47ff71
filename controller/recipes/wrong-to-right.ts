export const WRONG_TO_RIGHT = `# Wrong to right, for Minecraft 26.2

## Commands

| Wrong | Right | Why |
|---|---|---|
| \`gamerule doMobSpawning false\` | \`gamerule spawn_mobs false\` | Rules are in snake case, and many were renamed |
| \`gamerule doDaylightCycle false\` | \`gamerule advance_time false\` | The same; also \`advance_weather\` |
| \`gamerule keepInventory true\` | \`gamerule keep_inventory true\` | The same |
| \`time query daytime\` | \`time query day\` | \`daytime\` is gone. \`time query gametime\` counts ticks |
| \`forceload add 1 1\`, for chunk 1, 1 | \`forceload add 16 16\` | It takes block coordinates |
| \`setblock\` or \`summon\` in an empty world | \`forceload add\` first | With no player, no chunk is loaded |
| \`data get entity bot FallDistance\` | \`data get entity bot fall_distance\` | The key was renamed |
| \`give bot stick{...}\` | \`give bot stick[custom_data={...}]\` | Items have components |
| \`data merge entity bot {...}\` | \`tp\`, \`effect\`, \`item\` | A player's data cannot be written |

## Data packs and servers

| Wrong | Right | Why |
|---|---|---|
| \`data/NS/functions/\`, \`tags/functions/\` | \`data/NS/function/\`, \`tags/function/\` | Directory names are singular |
| \`"pack_format": 48\` | \`"min_format": 107, "max_format": 107\` | A pack states a range |
| \`/say hi\` in a function | \`say hi\` | A function's lines have no slash |
| \`tick freeze\` in a function | Leave it out | Functions run at level 2, and \`tick\` needs 3 |
| Enabling a trigger once | \`scoreboard players enable @a go\` after each use | Using a trigger disables it |
| \`-Xmx4G\` in \`jvmArgs\` | \`memory: 4Gi\` | labfleet sets the heap size |
| \`pvp\` or \`spawn-monsters\` in \`properties\` | The rules \`pvp\` and \`spawn_monsters\` | They are no longer properties |

## Manifests and play

| Wrong | Right | Why |
|---|---|---|
| \`minecraft: 26.2\` | \`minecraft: "26.2"\` | YAML would read a number |
| \`assert: if score #state race matches 1\` | The same, in quotes | \`#\` starts a comment |
| \`{ run: kill @e[type=item] }\` | \`{ run: 'kill @e[type=item]' }\` | Inside braces, YAML reserves brackets and commas |
| \`expect: Balance: 20\` | \`expect: 'Balance: 20'\` | A colon and a space start a map |
| \`assert: execute if entity @a run say ok\` | \`assert: if entity @a\` | A condition is only the test |
| \`do: use\`, then \`assert\` | \`step: 1\` or \`until\` between them | An action happens on the next tick |
| \`do: walk 5\` | \`do: move forward\`, \`step\`, \`do: stop\` | Movement is held down like a key |
| \`do: look 90 0\`, to face west | \`do: look 0 90\` or \`do: look west\` | Carpet reads the pitch first |
| \`run: give bot bow\` in the playtest's \`setup\` | The same, in the player's \`setup\` | The playtest's \`setup\` runs before players spawn |
| \`run: kill @e[type=item]\`, to clean up | Add \`allowFailure: true\` | The command fails when nothing matches |
| \`run: tick step 40\` | \`step: 40\` | The command answers before its ticks have run |
| \`run: player bot spawn\` | An entry in \`players\` | That command, too, answers before its effect |
| A player over the void | A floor, in \`setup\` | It falls and dies, even in creative mode |
`;
