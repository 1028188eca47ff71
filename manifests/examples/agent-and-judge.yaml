# A model plays, and another judges the record, within one budget.
# Put in your own endpoint, models and prices. Without a cluster, the key is read from $MODEL_API_KEY.
apiVersion: labfleet.dev/v1alpha1
kind: LabFleet
metadata: { name: doors }
spec:
  template:
    spec:
      acceptEula: true # only if you accept https://aka.ms/MinecraftEULA
      datapacks:
        - name: doors
          files:
            data/minecraft/tags/function/load.json: '{ "values": ["doors:load"] }'
            data/minecraft/tags/function/tick.json: '{ "values": ["doors:tick"] }'
            data/doors/function/load.mcfunction: |
              scoreboard objectives add game dummy
              scoreboard objectives add door trigger
            data/doors/function/tick.mcfunction: |
              execute unless score #state game matches 0.. if entity @a run function doors:start
              execute if score #state game matches 0 run function doors:running
            data/doors/function/start.mcfunction: |
              scoreboard players set #state game 0
              say Door 1 is warm, door 2 is cool, door 3 smokes. Leave the fire with /trigger door set N.
            data/doors/function/running.mcfunction: |
              scoreboard players enable @a door
              scoreboard players add #clock game 1
              execute if score #clock game matches 400.. run scoreboard players set #state game 2
              execute if entity @a[scores={door=1..}] run scoreboard players set #state game 2
              execute if entity @a[scores={door=2}] run scoreboard players set #state game 1
---
apiVersion: labfleet.dev/v1alpha1
kind: Playtest
metadata: { name: doors }
spec:
  genre: game
  fleet: doors
  trials: 1
  brief: Read the clues, and leave a burning room by the safe door before time runs out.
  setup:
    - run: forceload add 0 0
    - run: setblock 0 63 0 minecraft:stone
  players: [{ name: bot, at: [0.5, 64, 0.5] }]
  started: "if score #state game matches 0.."
  endings: { win: "if score #state game matches 1", lose: "if score #state game matches 2" }
  # Without this, an agent that waits on the hidden clock would see nothing change, and be stopped as stuck.
  watch: [{ score: "#clock game" }]
  scenarios:
    - name: reads-the-clues
      ending: win
      agent:
        model:
          baseURL: https://models.example.org/v1
          name: a-player
          secretRef: { name: models, key: MODEL_API_KEY }
          price: { input: 1, output: 5 }
        deny: [act]
    - name: wrong-door
      ending: lose
      steps:
        - until: "if score #state game matches 0"
        - trigger: door set 3
        - step: 1
  judges:
    - name: critic
      votes: 3
      model:
        baseURL: https://models.example.org/v1
        name: a-judge
        secretRef: { name: models, key: MODEL_API_KEY }
        price: { input: 3, output: 15 }
        vision: true
  budget: { money: 2, steps: 30, time: 5m }
