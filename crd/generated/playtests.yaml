apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: playtests.labfleet.dev
spec:
  group: labfleet.dev
  scope: Namespaced
  names:
    kind: Playtest
    plural: playtests
    singular: playtest
    categories:
      - labfleet-all
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: Phase
          jsonPath: .status.phase
        - type: string
          name: Verdict
          jsonPath: .status.verdict
        - type: string
          name: Trials
          jsonPath: .status.progress
        - type: integer
          name: Attempt
          jsonPath: .status.attempt
        - type: string
          name: Reason
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - type: string
          name: Message
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Plays scenarios on a lab or a fleet, and gives a verdict. A changed spec starts a new attempt.
          required:
            - spec
          properties:
            metadata:
              type: object
              properties:
                name:
                  type: string
                  maxLength: 63
            spec:
              type: object
              properties:
                genre:
                  type: string
                  enum:
                    - test
                  description: Decides the gates, and what play may do.
                lab:
                  description: Play on this lab as it is, one scenario after another.
                  type: string
                  maxLength: 63
                  pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                fleet:
                  description: Play each scenario of each trial on a fresh lab of this fleet.
                  type: string
                  maxLength: 63
                  pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                trials:
                  description: "For each variant. Default: 5 on a fleet, 1 on a lab."
                  type: integer
                  minimum: 1
                  maximum: 1000
                passRate:
                  description: "The share of a variant's trials that has to pass. Default: 1."
                  type: number
                  minimum: 0
                  exclusiveMinimum: true
                  maximum: 1
                parallelism:
                  description: "How many scenarios play at once on a fleet. Default: 2."
                  type: integer
                  minimum: 1
                  maximum: 500
                brief:
                  description: What the subject is meant to be.
                  type: string
                  maxLength: 16384
                setup:
                  description: Operator steps before each scenario, kept apart from play.
                  maxItems: 1000
                  type: array
                  items:
                    type: object
                    properties:
                      run:
                        description: An operator command.
                        type: string
                        minLength: 1
                        maxLength: 1446
                      expect:
                        description: Text that the reply to `run` has to contain.
                        type: string
                        minLength: 1
                        maxLength: 4096
                      step:
                        description: Run exactly this many ticks, as fast as the server can.
                        type: integer
                        minimum: 1
                        maximum: 1000000
                      assert:
                        description: A condition that has to hold now, as `execute` takes it.
                        type: string
                        maxLength: 1400
                        pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                      until:
                        description: Run one tick at a time until this holds.
                        type: string
                        maxLength: 1400
                        pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                      ticks:
                        description: "How long `until` may take. Default: 200."
                        type: integer
                        minimum: 1
                        maximum: 1000000
                    x-kubernetes-validations:
                      - rule: "(has(self.run) ? 1 : 0) + (has(self.step) ? 1 : 0) + (has(self.assert) ? 1 : 0) + (has(self.until) ? 1 : 0) == 1"
                        message: "give exactly one of: run, step, assert, until"
                      - rule: "!has(self.expect) || (has(self.run) ? 1 : 0) >= 1"
                        message: expect goes only with run
                      - rule: "!has(self.ticks) || (has(self.until) ? 1 : 0) >= 1"
                        message: ticks goes only with until
                scenarios:
                  minItems: 1
                  maxItems: 64
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        maxLength: 63
                        pattern: ^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?$
                        description: What reports call it.
                      steps:
                        minItems: 1
                        maxItems: 1000
                        type: array
                        items:
                          type: object
                          properties:
                            run:
                              description: An operator command.
                              type: string
                              minLength: 1
                              maxLength: 1446
                            expect:
                              description: Text that the reply to `run` has to contain.
                              type: string
                              minLength: 1
                              maxLength: 4096
                            step:
                              description: Run exactly this many ticks, as fast as the server can.
                              type: integer
                              minimum: 1
                              maximum: 1000000
                            assert:
                              description: A condition that has to hold now, as `execute` takes it.
                              type: string
                              maxLength: 1400
                              pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                            until:
                              description: Run one tick at a time until this holds.
                              type: string
                              maxLength: 1400
                              pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                            ticks:
                              description: "How long `until` may take. Default: 200."
                              type: integer
                              minimum: 1
                              maximum: 1000000
                          x-kubernetes-validations:
                            - rule: "(has(self.run) ? 1 : 0) + (has(self.step) ? 1 : 0) + (has(self.assert) ? 1 : 0) + (has(self.until) ? 1 : 0) == 1"
                              message: "give exactly one of: run, step, assert, until"
                            - rule: "!has(self.expect) || (has(self.run) ? 1 : 0) >= 1"
                              message: expect goes only with run
                            - rule: "!has(self.ticks) || (has(self.until) ? 1 : 0) >= 1"
                              message: ticks goes only with until
                        description: What to do and check, in order.
                    required:
                      - name
                      - steps
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                  description: What is played.
                budget:
                  description: Limits on what is spent.
                  type: object
                  properties:
                    time:
                      description: "The wall time of one scenario. Default: `10m`."
                      type: string
                      maxLength: 24
                      pattern: ^([0-9]{1,5}[dhms]){1,4}$
                rights:
                  description: What the evidence may be used for.
                  type: object
                  properties:
                    training:
                      description: "Models may be trained on the evidence. Default: `false`."
                      type: boolean
                rerun:
                  description: A new value starts a new attempt.
                  x-kubernetes-int-or-string: true
              required:
                - genre
                - scenarios
              x-kubernetes-validations:
                - rule: "(has(self.lab) ? 1 : 0) + (has(self.fleet) ? 1 : 0) == 1"
                  message: "give exactly one of: lab, fleet"
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation of the spec that this status is about.
                  type: integer
                conditions:
                  description: "`Ready`, and `Reconciling` or `Stalled` while either holds, as kstatus reads them."
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                phase:
                  description: Where the attempt is.
                  type: string
                  enum:
                    - Pending
                    - Running
                    - Finished
                attempt:
                  description: Counts from 1. Earlier attempts stay in the evidence.
                  type: integer
                revision:
                  description: A fingerprint of the spec that the attempt plays.
                  type: string
                verdict:
                  description: The worst verdict of any variant.
                  type: string
                  enum:
                    - Accepted
                    - Passed
                    - Rejected
                    - Inconclusive
                    - Error
                progress:
                  description: Finished trials, of all.
                  type: string
                variants:
                  description: "For each variant: its verdict, its counts, the 95% Wilson interval of its pass rate, and its failures by class."
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      verdict:
                        type: string
                        enum:
                          - Accepted
                          - Passed
                          - Rejected
                          - Inconclusive
                          - Error
                      trials:
                        type: integer
                      finished:
                        type: integer
                      passed:
                        type: integer
                      interval:
                        type: array
                        items:
                          type: number
                      failures:
                        type: object
                        additionalProperties:
                          type: integer
                    required:
                      - name
                      - trials
                      - finished
                      - passed
              default:
                observedGeneration: -1
