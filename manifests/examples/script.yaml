# A TypeScript script that reacts to what it sees: it finds a secret number by halving.
# The script can also be a file of its own, as `script: { path: play.ts }`.
apiVersion: labfleet.dev/v1alpha1
kind: LabFleet
metadata: { name: guess }
spec:
  template:
    spec:
      acceptEula: true # only if you accept https://aka.ms/MinecraftEULA
      datapacks:
        - name: guess
          files:
            data/minecraft/tags/function/load.json: '{ "values": ["guess:load"] }'
            data/minecraft/tags/function/tick.json: '{ "values": ["guess:tick"] }'
            data/guess/function/load.mcfunction: |
              scoreboard objectives add game dummy
              scoreboard objectives add guess trigger
              scoreboard players set #secret game 37
              scoreboard players set #tries game 7
              scoreboard players set #state game 0
            data/guess/function/tick.mcfunction: |
              execute if score #state game matches 0 as @a[scores={guess=1..}] run function guess:try
              scoreboard players enable @a guess
            data/guess/function/try.mcfunction: |
              scoreboard players remove #tries game 1
              execute if score @s guess < #secret game run say Higher.
              execute if score @s guess > #secret game run say Lower.
              execute if score #tries game matches 0 run scoreboard players set #state game 2
              execute if score @s guess = #secret game run scoreboard players set #state game 1
              scoreboard players set @s guess 0
---
apiVersion: labfleet.dev/v1alpha1
kind: Playtest
metadata: { name: guess }
spec:
  genre: game
  fleet: guess
  trials: 1
  brief: Find a number from 1 to 100 in seven guesses.
  setup:
    - run: forceload add 0 0
    - run: setblock 0 63 0 minecraft:stone
  players: [{ name: bot, at: [0.5, 64, 0.5] }]
  started: "if score #state game matches 0.."
  endings: { win: "if score #state game matches 1", lose: "if score #state game matches 2" }
  watch: [{ score: "#tries game" }]
  idleTicks: 100
  scenarios:
    - name: halves
      ending: win
      script: |
        import { scenario } from 'labfleet/scenario';

        export default scenario(async (game) => {
          let [low, high] = [1, 100];
          await game.step(1);
          while (!game.ending) {
            const guess = Math.floor((low + high) / 2);
            await game.player().trigger(`guess set ${guess}`);
            await game.step(1);
            const hint = (await game.chat()).at(-1) ?? '';
            if (hint.includes('Higher')) low = guess + 1;
            else high = guess - 1;
          }
        });
    - name: insists
      ending: lose
      script: |
        import { scenario } from 'labfleet/scenario';

        export default scenario(async (game) => {
          await game.step(1);
          while (!game.ending) {
            await game.player().trigger('guess set 1');
            await game.step(1);
          }
        });
  judges: []
