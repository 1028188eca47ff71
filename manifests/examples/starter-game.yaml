# Genre `game` is anything that can be won: one scenario wins, and one loses.
# `started` and `endings` name whatever the game already shows, such as a score, a block or an entity.
apiVersion: labfleet.dev/v1alpha1
kind: LabFleet
metadata: { name: race }
spec:
  replicas: 0
  template:
    spec:
      acceptEula: true # only if you accept https://aka.ms/MinecraftEULA
      datapacks:
        - name: race
          files:
            data/minecraft/tags/function/load.json: '{ "values": ["race:load"] }'
            data/minecraft/tags/function/tick.json: '{ "values": ["race:tick"] }'
            data/race/function/load.mcfunction: |
              scoreboard objectives add race dummy
            data/race/function/tick.mcfunction: |
              execute unless score #state race matches 0.. if entity @a run function race:start
              execute if score #state race matches 0 run function race:running
            data/race/function/start.mcfunction: |
              scoreboard players set #state race 0
              say Reach the gold in five seconds!
            data/race/function/running.mcfunction: |
              scoreboard players add #clock race 1
              execute if score #clock race matches 100.. run scoreboard players set #state race 2
              execute at @a if block ~ ~-1 ~ minecraft:gold_block run scoreboard players set #state race 1
---
apiVersion: labfleet.dev/v1alpha1
kind: Playtest
metadata: { name: race }
spec:
  genre: game
  fleet: race
  brief: Reach the gold before time runs out.
  setup:
    - run: forceload add 0 0
    - run: fill 0 63 0 15 63 15 minecraft:stone
    - run: fill 0 63 8 15 63 9 minecraft:gold_block
  players: [{ name: bot, at: [8.5, 64, 0.5] }]
  started: "if score #state race matches 0.."
  endings: { win: "if score #state race matches 1", lose: "if score #state race matches 2" }
  watch: [{ score: "#clock race" }]
  scenarios:
    - name: runs
      ending: win
      steps:
        - do: move forward
        - until: "if score #state race matches 1"
        - do: stop
    - name: dawdles
      ending: lose
      steps:
        - do: jump
        - until: "if score #state race matches 2"
  judges: []
