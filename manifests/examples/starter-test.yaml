# Genre `test` checks a mod or a contraption, and may run any command.
apiVersion: labfleet.dev/v1alpha1
kind: LabFleet
metadata: { name: alchemy }
spec:
  replicas: 0
  template:
    spec:
      acceptEula: true # only if you accept https://aka.ms/MinecraftEULA
      datapacks:
        - name: alchemy
          files:
            data/minecraft/tags/function/load.json: '{ "values": ["alchemy:load"] }'
            data/minecraft/tags/function/tick.json: '{ "values": ["alchemy:tick"] }'
            data/alchemy/function/load.mcfunction: |
              forceload add 0 0
            data/alchemy/function/tick.mcfunction: |
              execute if block 0 64 0 minecraft:iron_block run setblock 0 64 0 minecraft:gold_block
---
apiVersion: labfleet.dev/v1alpha1
kind: Playtest
metadata: { name: alchemy }
spec:
  genre: test
  fleet: alchemy
  trials: 1
  scenarios:
    - name: iron-turns-to-gold
      steps:
        - { run: setblock 0 64 0 minecraft:iron_block, expect: Changed the block }
        - step: 1
        - assert: if block 0 64 0 minecraft:gold_block
