# Three time limits side by side, with a program as the judge. Two are meant to be Rejected.
# A gate catches the limit that cannot be met, and the judge the one that costs nothing to meet.
apiVersion: labfleet.dev/v1alpha1
kind: LabFleet
metadata: { name: sprint }
spec:
  template:
    spec:
      acceptEula: true # only if you accept https://aka.ms/MinecraftEULA
      memory: 1Gi
      world: { preset: void, seed: 1 } # a fixed seed keeps a baseline valid when the fleet is made again
      datapacks:
        - name: sprint
          files:
            data/minecraft/tags/function/load.json: '{ "values": ["sprint:load", "limit:set"] }'
            data/minecraft/tags/function/tick.json: '{ "values": ["sprint:tick"] }'
            data/sprint/function/load.mcfunction: |
              scoreboard objectives add sprint dummy
            data/sprint/function/tick.mcfunction: |
              execute unless score #state sprint matches 0.. if entity @a run function sprint:start
              execute if score #state sprint matches 0 run function sprint:running
            data/sprint/function/start.mcfunction: |
              scoreboard players set #state sprint 0
              say Reach the gold before the clock runs out!
            data/sprint/function/running.mcfunction: |
              scoreboard players remove #left sprint 1
              execute if score #left sprint matches ..0 run scoreboard players set #state sprint 2
              execute at @a if block ~ ~-1 ~ minecraft:gold_block run scoreboard players set #state sprint 1
  variants:
    - name: fair
      spec:
        datapacks: [{ name: limit, files: { data/limit/function/set.mcfunction: "scoreboard players set #left sprint 70" } }]
    - name: harsh
      spec:
        datapacks: [{ name: limit, files: { data/limit/function/set.mcfunction: "scoreboard players set #left sprint 25" } }]
    - name: lax
      spec:
        datapacks: [{ name: limit, files: { data/limit/function/set.mcfunction: "scoreboard players set #left sprint 150" } }]
---
apiVersion: labfleet.dev/v1alpha1
kind: Playtest
metadata: { name: sprint }
spec:
  genre: game
  fleet: sprint
  brief: Reach the gold before the clock runs out. It should be close.
  setup:
    - run: forceload add 0 0
    - run: fill 0 63 0 15 63 15 minecraft:stone
    - run: fill 0 63 8 15 63 15 minecraft:gold_block
  players: [{ name: bot, at: [8.5, 64, 0.5] }]
  started: "if score #state sprint matches 0.."
  endings: { win: "if score #state sprint matches 1", lose: "if score #state sprint matches 2" }
  watch: [{ score: "#left sprint" }, { block: [8, 63, 8], among: ["minecraft:gold_block"] }]
  idleTicks: 160
  scenarios:
    - name: runs
      ending: win
      steps:
        - do: move forward
        - until: "if score #state sprint matches 1.."
        - do: stop
    - name: dawdles
      ending: lose
      steps:
        - do: jump
        - step: 160
  judges:
    - name: tension
      criteria: [{ name: close, question: Is the game won with less than three seconds to spare? }]
      container:
        image: node:24-slim
        command:
          - node
          - --eval
          - |
            const fs = require('node:fs');
            const { plays } = JSON.parse(fs.readFileSync(process.env.LABFLEET_DOSSIER, 'utf8'));
            const won = plays.find(({ aim }) => aim === 'win').record.find(({ data }) => data?.ending === 'win');
            const left = won.data.watched[0].value;
            const reason = `The winner had ${left} ticks to spare.`;
            const criteria = [{ name: 'close', reason, events: [won.id], answer: left < 60 ? 'yes' : 'no' }];
            fs.writeFileSync(process.env.LABFLEET_ANSWER, JSON.stringify({ criteria }));
