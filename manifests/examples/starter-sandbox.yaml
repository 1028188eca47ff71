# Genre `sandbox` is play with no end. A scenario does only what a player could.
apiVersion: labfleet.dev/v1alpha1
kind: LabFleet
metadata: { name: trail }
spec:
  replicas: 0
  template:
    spec:
      acceptEula: true # only if you accept https://aka.ms/MinecraftEULA
      datapacks:
        - name: trail
          files:
            data/minecraft/tags/function/load.json: '{ "values": ["trail:load"] }'
            data/minecraft/tags/function/tick.json: '{ "values": ["trail:tick"] }'
            data/trail/function/load.mcfunction: |
              say Walk, and the floor turns to gold.
            data/trail/function/tick.mcfunction: |
              execute at @a if block ~ ~-1 ~ minecraft:stone run setblock ~ ~-1 ~ minecraft:gold_block
---
apiVersion: labfleet.dev/v1alpha1
kind: Playtest
metadata: { name: trail }
spec:
  genre: sandbox
  fleet: trail
  brief: Players leave a trail of gold wherever they walk.
  setup:
    - run: forceload add 0 0
    - run: fill 0 63 0 15 63 15 minecraft:stone
  players: [{ name: bot, at: [8.5, 64, 0.5] }]
  started: if block 8 63 0 minecraft:gold_block
  watch: [{ block: [8, 63, 4], among: ["minecraft:stone", "minecraft:gold_block"] }]
  scenarios:
    - name: walks
      steps:
        - until: if block 8 63 0 minecraft:gold_block
        - do: move forward
        - { until: if block 8 63 4 minecraft:gold_block, ticks: 60 }
        - do: stop
  judges: []
