# One lab with an inline data pack, and one test of it.
# It needs no other file, so `kubectl apply -f` takes it as `labfleet apply -f` does.
apiVersion: labfleet.dev/v1alpha1
kind: Lab
metadata: { name: quickstart }
spec:
  acceptEula: true # only if you accept https://aka.ms/MinecraftEULA
  memory: 1Gi
  ttl: 1h
  datapacks:
    - name: alchemy
      files:
        data/minecraft/tags/function/tick.json: '{ "values": ["alchemy:tick"] }'
        data/alchemy/function/tick.mcfunction: |
          execute if block 0 64 0 minecraft:iron_block run setblock 0 64 0 minecraft:gold_block
---
apiVersion: labfleet.dev/v1alpha1
kind: Playtest
metadata: { name: quickstart }
spec:
  genre: test
  lab: quickstart
  setup:
    - run: forceload add 0 0
  scenarios:
    - name: iron-turns-to-gold
      steps:
        - { run: setblock 0 64 0 minecraft:iron_block, expect: Changed the block }
        - step: 1
        - assert: if block 0 64 0 minecraft:gold_block
