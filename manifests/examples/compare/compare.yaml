# Two versions of a mod, under two settings, five trials each. Version 1 cannot read Chinese, so one variant is Rejected.
# In this folder:
#
#   labfleet build-mod --source greeter-1 --out greeter-1.jar
#   labfleet build-mod --source greeter-2 --out greeter-2.jar
#   kubectl create configmap greeter --from-file=greeter-1.jar --from-file=greeter-2.jar
#   kubectl apply -f compare.yaml
#   kubectl wait playtest/compare --for=condition=Complete --timeout=30m
#   kubectl get playtest compare -o jsonpath='{range .status.variants[*]}{.name} {.verdict} {.passed}/{.trials}{"\n"}{end}'
#
# With `labfleet apply`, on any runtime, each `configMap` can be `path: greeter-1.jar` instead.
apiVersion: labfleet.dev/v1alpha1
kind: LabFleet
metadata: { name: compare }
spec:
  replicas: 0
  template:
    spec:
      acceptEula: true # only if you accept https://aka.ms/MinecraftEULA
      memory: 1Gi
      mods:
        - modrinth: fabric-api
  matrix:
    - name: version
      values:
        - { name: v1, spec: { mods: [{ configMap: { name: greeter, key: greeter-1.jar } }] } }
        - { name: v2, spec: { mods: [{ configMap: { name: greeter, key: greeter-2.jar } }] } }
    - name: language
      values:
        - { name: english, spec: { files: { greeter.txt: Hello } } }
        - { name: chinese, spec: { files: { greeter.txt: 你好 } } }
---
apiVersion: labfleet.dev/v1alpha1
kind: Playtest
metadata: { name: compare }
spec:
  genre: test
  fleet: compare
  trials: 5
  parallelism: 4
  scenarios:
    - name: greets
      steps:
        - { run: greet, expect: ", world" }
