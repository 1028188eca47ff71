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
          name: Rejected
          jsonPath: .status.rejected
        - type: string
          name: Trials
          jsonPath: .status.progress
        - type: integer
          name: Attempt
          jsonPath: .status.attempt
        - type: integer
          name: Playing
          jsonPath: .status.activePlays
          priority: 1
        - type: integer
          name: Queue
          jsonPath: .status.queuePosition
          priority: 1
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
                    - sandbox
                    - game
                  description: Decides the gates, and what play may do.
                lab:
                  description: Play on this lab, one scenario after another.
                  type: string
                  maxLength: 63
                  pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                reset:
                  description: "With `lab`: each attempt and trial after the first gets a new JVM and the same starting world. `false` plays on the lab as it is. Default: `true`."
                  type: boolean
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
                  description: "The fraction of a variant's trials that has to pass. Default: 1."
                  type: number
                  minimum: 0
                  exclusiveMinimum: true
                  maximum: 1
                parallelism:
                  description: "How many scenarios play at once on a fleet. A change starts no new attempt. Default: 2, or 500 for an environment."
                  type: integer
                  minimum: 1
                  maximum: 500
                suspend:
                  description: "With `true`, running plays finish and no new play or judge starts. A change starts no new attempt. Default: `false`."
                  type: boolean
                priority:
                  description: "On a cluster, a playtest with a higher value gets the namespace's free capacity first. A change starts no new attempt. Default: 0."
                  type: integer
                  minimum: -1000
                  maximum: 1000
                keepFailed:
                  description: "Keeps the worlds of the first plays that fail, up to this many, for `labfleet reopen`. Default: 0."
                  type: integer
                  minimum: 0
                  maximum: 100
                brief:
                  description: What the subject is meant to be.
                  type: string
                  maxLength: 16384
                subject:
                  description: "The mods and data packs under test, by id or name. Each has to be loaded. Default: all but Fabric API and Carpet."
                  maxItems: 200
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 200
                ignoreLogs:
                  description: A console record whose message or exception contains one of these strings does not affect `noExceptions`. A crash cannot be ignored.
                  maxItems: 200
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 1000
                setup:
                  description: Operator steps before each scenario, kept apart from play.
                  maxItems: 1000
                  type: array
                  items:
                    type: object
                    properties:
                      run:
                        description: An operator command. It fails when the game reports a failure, unless the reply meets an expectation or the requested state already holds. Only in a `setup`, or with genre `test`.
                        type: string
                        minLength: 1
                        maxLength: 1446
                        not:
                          pattern: "[\\r\\n]|(^| )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation(( [^ ]+){3})?))$|(^| run )function$"
                      expect:
                        description: "Text that the reply to `run` has to contain, as whole tokens: `2` is not found in `20`."
                        type: string
                        minLength: 1
                        maxLength: 4096
                      equals:
                        description: The whole reply to `run`. Leading and trailing white space is ignored.
                        type: string
                        maxLength: 4096
                      matches:
                        description: A JavaScript regular expression that has to match in the reply to `run`.
                        type: string
                        minLength: 1
                        maxLength: 4096
                      allowFailure:
                        description: "`true` continues when the game reports that `run` failed. A syntax error still fails the step."
                        type: boolean
                      expectLog:
                        description: Text that a console line has to contain, as whole tokens. It searches the lines since the scenario's first action, and before that action also those of the server's start and the setup.
                        type: string
                        minLength: 1
                        maxLength: 4096
                      expectChat:
                        description: Text that a chat line has to contain, as whole tokens, such as `[title to bot] You win`. It searches the lines since the scenario's first action, and before that action also those of the setup.
                        type: string
                        minLength: 1
                        maxLength: 4096
                      step:
                        description: Run exactly this many ticks, as fast as the server can.
                        type: integer
                        minimum: 1
                        maximum: 1000000
                      assert:
                        description: A condition that has to hold now, in the syntax of `execute`.
                        type: string
                        maxLength: 1400
                        pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                        not:
                          pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^| )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation(( [^ ]+){3})?))$|(^| run )function$
                      until:
                        description: Run one tick at a time until this holds.
                        type: string
                        maxLength: 1400
                        pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                        not:
                          pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^| )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation(( [^ ]+){3})?))$|(^| run )function$
                      ticks:
                        description: "The timeout of `until`, in ticks. Default: 200."
                        type: integer
                        minimum: 1
                        maximum: 1000000
                      player:
                        description: "The player that acts. Default: the first of `players`."
                        type: string
                        maxLength: 16
                        pattern: ^[A-Za-z0-9_]{1,16}$
                      do:
                        description: A Carpet action. It takes effect on the next tick.
                        type: string
                        maxLength: 100
                        pattern: ^(use|attack|jump|drop|dropStack|swapHands|move|look|turn|hotbar|sneak|unsneak|sprint|unsprint|mount|dismount|stop)( [-~^.a-z0-9 ]+)?$
                      trigger:
                        description: What the player types after `/trigger`.
                        type: string
                        maxLength: 100
                        pattern: ^[A-Za-z0-9_.+-]+( (set|add) -?[0-9]+)?$
                      observe:
                        description: Query the game state, and record the result.
                        type: object
                        properties:
                          score:
                            description: A score, as holder and objective.
                            type: string
                            maxLength: 300
                            pattern: ^[^ ]+ [^ ]+$
                          block:
                            description: Which block is at this position.
                            minItems: 3
                            maxItems: 3
                            type: array
                            items:
                              type: integer
                          among:
                            description: "The candidate block ids, since the game can only test for a given id. Default: common blocks."
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 200
                              pattern: ^[^ ]+$
                          entities:
                            description: The names and positions of the entities that a selector finds.
                            type: string
                            maxLength: 1000
                            pattern: ^@
                            not:
                              pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^| )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation(( [^ ]+){3})?))$|(^| run )function$
                          data:
                            description: NBT, selected by the arguments of `data get`.
                            type: string
                            maxLength: 1000
                            pattern: "^(entity|block|storage) "
                          chat:
                            description: The chat lines, including `tellraw` and `title` text.
                            type: boolean
                        x-kubernetes-validations:
                          - rule: "(has(self.score) ? 1 : 0) + (has(self.block) ? 1 : 0) + (has(self.entities) ? 1 : 0) + (has(self.data) ? 1 : 0) + (has(self.chat) ? 1 : 0) == 1"
                            message: "set exactly one of: score, block, entities, data, chat"
                          - rule: "!has(self.among) || (has(self.block) ? 1 : 0) >= 1"
                            message: among is valid only with block
                      measure:
                        description: Run ticks, and record their mean duration. Not in a `setup`.
                        type: object
                        properties:
                          ticks:
                            type: integer
                            minimum: 1
                            maximum: 1000000
                            description: The number of ticks to measure.
                          warmupTicks:
                            description: "The number of ticks that run first and are not measured. Default: `ticks`, but at most 1000."
                            type: integer
                            minimum: 0
                            maximum: 1000000
                          maxMspt:
                            description: The step fails if the mean milliseconds per tick exceed this.
                            type: number
                            minimum: 0
                            exclusiveMinimum: true
                        required:
                          - ticks
                    x-kubernetes-validations:
                      - rule: "(has(self.run) ? 1 : 0) + (has(self.step) ? 1 : 0) + (has(self.assert) ? 1 : 0) + (has(self.until) ? 1 : 0) + (has(self.do) ? 1 : 0) + (has(self.trigger) ? 1 : 0) + (has(self.observe) ? 1 : 0) + (has(self.expectLog) ? 1 : 0) + (has(self.expectChat) ? 1 : 0) + (has(self.measure) ? 1 : 0) == 1"
                        message: "set exactly one of: run, step, assert, until, do, trigger, observe, expectLog, expectChat, measure"
                      - rule: "!has(self.expect) || (has(self.run) ? 1 : 0) >= 1"
                        message: expect is valid only with run
                      - rule: "!has(self.equals) || (has(self.run) ? 1 : 0) >= 1"
                        message: equals is valid only with run
                      - rule: "!has(self.matches) || (has(self.run) ? 1 : 0) >= 1"
                        message: matches is valid only with run
                      - rule: "!has(self.allowFailure) || (has(self.run) ? 1 : 0) >= 1"
                        message: allowFailure is valid only with run
                      - rule: "!has(self.ticks) || (has(self.until) ? 1 : 0) >= 1"
                        message: ticks is valid only with until
                      - rule: "!has(self.player) || (has(self.do) ? 1 : 0) + (has(self.trigger) ? 1 : 0) >= 1"
                        message: player is valid only with do or trigger
                players:
                  description: Carpet players, which spawn after `setup`.
                  maxItems: 8
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        maxLength: 16
                        pattern: ^[A-Za-z0-9_]{1,16}$
                        description: Its name in the game.
                      at:
                        minItems: 3
                        maxItems: 3
                        type: array
                        items:
                          type: number
                        description: Where it spawns, as x, y and z.
                      facing:
                        description: "Its yaw and pitch. Default: south and level."
                        minItems: 2
                        maxItems: 2
                        type: array
                        items:
                          type: number
                      gamemode:
                        description: "Default: `survival`."
                        type: string
                        enum:
                          - survival
                          - adventure
                          - creative
                      setup:
                        description: Operator steps that run once all players have spawned.
                        maxItems: 1000
                        type: array
                        items:
                          type: object
                          properties:
                            run:
                              description: An operator command. It fails when the game reports a failure, unless the reply meets an expectation or the requested state already holds. Only in a `setup`, or with genre `test`.
                              type: string
                              minLength: 1
                              maxLength: 1446
                              not:
                                pattern: "[\\r\\n]|(^| )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation(( [^ ]+){3})?))$|(^| run )function$"
                            expect:
                              description: "Text that the reply to `run` has to contain, as whole tokens: `2` is not found in `20`."
                              type: string
                              minLength: 1
                              maxLength: 4096
                            equals:
                              description: The whole reply to `run`. Leading and trailing white space is ignored.
                              type: string
                              maxLength: 4096
                            matches:
                              description: A JavaScript regular expression that has to match in the reply to `run`.
                              type: string
                              minLength: 1
                              maxLength: 4096
                            allowFailure:
                              description: "`true` continues when the game reports that `run` failed. A syntax error still fails the step."
                              type: boolean
                            expectLog:
                              description: Text that a console line has to contain, as whole tokens. It searches the lines since the scenario's first action, and before that action also those of the server's start and the setup.
                              type: string
                              minLength: 1
                              maxLength: 4096
                            expectChat:
                              description: Text that a chat line has to contain, as whole tokens, such as `[title to bot] You win`. It searches the lines since the scenario's first action, and before that action also those of the setup.
                              type: string
                              minLength: 1
                              maxLength: 4096
                            step:
                              description: Run exactly this many ticks, as fast as the server can.
                              type: integer
                              minimum: 1
                              maximum: 1000000
                            assert:
                              description: A condition that has to hold now, in the syntax of `execute`.
                              type: string
                              maxLength: 1400
                              pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                              not:
                                pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^| )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation(( [^ ]+){3})?))$|(^| run )function$
                            until:
                              description: Run one tick at a time until this holds.
                              type: string
                              maxLength: 1400
                              pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                              not:
                                pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^| )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation(( [^ ]+){3})?))$|(^| run )function$
                            ticks:
                              description: "The timeout of `until`, in ticks. Default: 200."
                              type: integer
                              minimum: 1
                              maximum: 1000000
                            player:
                              description: "The player that acts. Default: the first of `players`."
                              type: string
                              maxLength: 16
                              pattern: ^[A-Za-z0-9_]{1,16}$
                            do:
                              description: A Carpet action. It takes effect on the next tick.
                              type: string
                              maxLength: 100
                              pattern: ^(use|attack|jump|drop|dropStack|swapHands|move|look|turn|hotbar|sneak|unsneak|sprint|unsprint|mount|dismount|stop)( [-~^.a-z0-9 ]+)?$
                            trigger:
                              description: What the player types after `/trigger`.
                              type: string
                              maxLength: 100
                              pattern: ^[A-Za-z0-9_.+-]+( (set|add) -?[0-9]+)?$
                            observe:
                              description: Query the game state, and record the result.
                              type: object
                              properties:
                                score:
                                  description: A score, as holder and objective.
                                  type: string
                                  maxLength: 300
                                  pattern: ^[^ ]+ [^ ]+$
                                block:
                                  description: Which block is at this position.
                                  minItems: 3
                                  maxItems: 3
                                  type: array
                                  items:
                                    type: integer
                                among:
                                  description: "The candidate block ids, since the game can only test for a given id. Default: common blocks."
                                  maxItems: 64
                                  type: array
                                  items:
                                    type: string
                                    maxLength: 200
                                    pattern: ^[^ ]+$
                                entities:
                                  description: The names and positions of the entities that a selector finds.
                                  type: string
                                  maxLength: 1000
                                  pattern: ^@
                                  not:
                                    pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^| )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation(( [^ ]+){3})?))$|(^| run )function$
                                data:
                                  description: NBT, selected by the arguments of `data get`.
                                  type: string
                                  maxLength: 1000
                                  pattern: "^(entity|block|storage) "
                                chat:
                                  description: The chat lines, including `tellraw` and `title` text.
                                  type: boolean
                              x-kubernetes-validations:
                                - rule: "(has(self.score) ? 1 : 0) + (has(self.block) ? 1 : 0) + (has(self.entities) ? 1 : 0) + (has(self.data) ? 1 : 0) + (has(self.chat) ? 1 : 0) == 1"
                                  message: "set exactly one of: score, block, entities, data, chat"
                                - rule: "!has(self.among) || (has(self.block) ? 1 : 0) >= 1"
                                  message: among is valid only with block
                            measure:
                              description: Run ticks, and record their mean duration. Not in a `setup`.
                              type: object
                              properties:
                                ticks:
                                  type: integer
                                  minimum: 1
                                  maximum: 1000000
                                  description: The number of ticks to measure.
                                warmupTicks:
                                  description: "The number of ticks that run first and are not measured. Default: `ticks`, but at most 1000."
                                  type: integer
                                  minimum: 0
                                  maximum: 1000000
                                maxMspt:
                                  description: The step fails if the mean milliseconds per tick exceed this.
                                  type: number
                                  minimum: 0
                                  exclusiveMinimum: true
                              required:
                                - ticks
                          x-kubernetes-validations:
                            - rule: "(has(self.run) ? 1 : 0) + (has(self.step) ? 1 : 0) + (has(self.assert) ? 1 : 0) + (has(self.until) ? 1 : 0) + (has(self.do) ? 1 : 0) + (has(self.trigger) ? 1 : 0) + (has(self.observe) ? 1 : 0) + (has(self.expectLog) ? 1 : 0) + (has(self.expectChat) ? 1 : 0) + (has(self.measure) ? 1 : 0) == 1"
                              message: "set exactly one of: run, step, assert, until, do, trigger, observe, expectLog, expectChat, measure"
                            - rule: "!has(self.expect) || (has(self.run) ? 1 : 0) >= 1"
                              message: expect is valid only with run
                            - rule: "!has(self.equals) || (has(self.run) ? 1 : 0) >= 1"
                              message: equals is valid only with run
                            - rule: "!has(self.matches) || (has(self.run) ? 1 : 0) >= 1"
                              message: matches is valid only with run
                            - rule: "!has(self.allowFailure) || (has(self.run) ? 1 : 0) >= 1"
                              message: allowFailure is valid only with run
                            - rule: "!has(self.ticks) || (has(self.until) ? 1 : 0) >= 1"
                              message: ticks is valid only with until
                            - rule: "!has(self.player) || (has(self.do) ? 1 : 0) + (has(self.trigger) ? 1 : 0) >= 1"
                              message: player is valid only with do or trigger
                    required:
                      - name
                      - at
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                started:
                  description: Holds once play has begun. Until then, nothing counts against the subject.
                  type: string
                  maxLength: 1400
                  pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                  not:
                    pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^| )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation(( [^ ]+){3})?))$|(^| run )function$
                endings:
                  description: The ends of a `game`. The first one reached counts.
                  type: object
                  properties:
                    win:
                      type: string
                      maxLength: 1400
                      pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                      not:
                        pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^| )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation(( [^ ]+){3})?))$|(^| run )function$
                      description: Holds once it is won.
                    lose:
                      type: string
                      maxLength: 1400
                      pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                      not:
                        pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^| )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation(( [^ ]+){3})?))$|(^| run )function$
                      description: Holds once it is lost.
                  required:
                    - win
                    - lose
                watch:
                  description: What to record after every step, beside chat and where the players are.
                  maxItems: 32
                  type: array
                  items:
                    type: object
                    properties:
                      score:
                        description: A score, as holder and objective.
                        type: string
                        maxLength: 300
                        pattern: ^[^ ]+ [^ ]+$
                      block:
                        description: Which block is at this position.
                        minItems: 3
                        maxItems: 3
                        type: array
                        items:
                          type: integer
                      among:
                        description: "The candidate block ids, since the game can only test for a given id. Default: common blocks."
                        maxItems: 64
                        type: array
                        items:
                          type: string
                          maxLength: 200
                          pattern: ^[^ ]+$
                      entities:
                        description: The names and positions of the entities that a selector finds.
                        type: string
                        maxLength: 1000
                        pattern: ^@
                        not:
                          pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^| )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation(( [^ ]+){3})?))$|(^| run )function$
                      data:
                        description: NBT, selected by the arguments of `data get`.
                        type: string
                        maxLength: 1000
                        pattern: "^(entity|block|storage) "
                      chat:
                        description: The chat lines, including `tellraw` and `title` text.
                        type: boolean
                    x-kubernetes-validations:
                      - rule: "(has(self.score) ? 1 : 0) + (has(self.block) ? 1 : 0) + (has(self.entities) ? 1 : 0) + (has(self.data) ? 1 : 0) + (has(self.chat) ? 1 : 0) == 1"
                        message: "set exactly one of: score, block, entities, data, chat"
                      - rule: "!has(self.among) || (has(self.block) ? 1 : 0) >= 1"
                        message: among is valid only with block
                idleTicks:
                  description: How long an idle control waits. For a `game`, the default is 600, or the longest `steps` if that is more, and it is never less than a win took. For a `sandbox`, it is at least as long as the scenarios took.
                  type: integer
                  minimum: 1
                  maximum: 1000000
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
                        description: The name that reports use.
                      ending:
                        description: Which of `endings` it has to reach.
                        type: string
                        enum:
                          - win
                          - lose
                      setup:
                        description: Operator steps for this scenario alone. They run after the players have spawned and been set up.
                        maxItems: 1000
                        type: array
                        items:
                          type: object
                          properties:
                            run:
                              description: An operator command. It fails when the game reports a failure, unless the reply meets an expectation or the requested state already holds. Only in a `setup`, or with genre `test`.
                              type: string
                              minLength: 1
                              maxLength: 1446
                              not:
                                pattern: "[\\r\\n]|(^| )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation(( [^ ]+){3})?))$|(^| run )function$"
                            expect:
                              description: "Text that the reply to `run` has to contain, as whole tokens: `2` is not found in `20`."
                              type: string
                              minLength: 1
                              maxLength: 4096
                            equals:
                              description: The whole reply to `run`. Leading and trailing white space is ignored.
                              type: string
                              maxLength: 4096
                            matches:
                              description: A JavaScript regular expression that has to match in the reply to `run`.
                              type: string
                              minLength: 1
                              maxLength: 4096
                            allowFailure:
                              description: "`true` continues when the game reports that `run` failed. A syntax error still fails the step."
                              type: boolean
                            expectLog:
                              description: Text that a console line has to contain, as whole tokens. It searches the lines since the scenario's first action, and before that action also those of the server's start and the setup.
                              type: string
                              minLength: 1
                              maxLength: 4096
                            expectChat:
                              description: Text that a chat line has to contain, as whole tokens, such as `[title to bot] You win`. It searches the lines since the scenario's first action, and before that action also those of the setup.
                              type: string
                              minLength: 1
                              maxLength: 4096
                            step:
                              description: Run exactly this many ticks, as fast as the server can.
                              type: integer
                              minimum: 1
                              maximum: 1000000
                            assert:
                              description: A condition that has to hold now, in the syntax of `execute`.
                              type: string
                              maxLength: 1400
                              pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                              not:
                                pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^| )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation(( [^ ]+){3})?))$|(^| run )function$
                            until:
                              description: Run one tick at a time until this holds.
                              type: string
                              maxLength: 1400
                              pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                              not:
                                pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^| )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation(( [^ ]+){3})?))$|(^| run )function$
                            ticks:
                              description: "The timeout of `until`, in ticks. Default: 200."
                              type: integer
                              minimum: 1
                              maximum: 1000000
                            player:
                              description: "The player that acts. Default: the first of `players`."
                              type: string
                              maxLength: 16
                              pattern: ^[A-Za-z0-9_]{1,16}$
                            do:
                              description: A Carpet action. It takes effect on the next tick.
                              type: string
                              maxLength: 100
                              pattern: ^(use|attack|jump|drop|dropStack|swapHands|move|look|turn|hotbar|sneak|unsneak|sprint|unsprint|mount|dismount|stop)( [-~^.a-z0-9 ]+)?$
                            trigger:
                              description: What the player types after `/trigger`.
                              type: string
                              maxLength: 100
                              pattern: ^[A-Za-z0-9_.+-]+( (set|add) -?[0-9]+)?$
                            observe:
                              description: Query the game state, and record the result.
                              type: object
                              properties:
                                score:
                                  description: A score, as holder and objective.
                                  type: string
                                  maxLength: 300
                                  pattern: ^[^ ]+ [^ ]+$
                                block:
                                  description: Which block is at this position.
                                  minItems: 3
                                  maxItems: 3
                                  type: array
                                  items:
                                    type: integer
                                among:
                                  description: "The candidate block ids, since the game can only test for a given id. Default: common blocks."
                                  maxItems: 64
                                  type: array
                                  items:
                                    type: string
                                    maxLength: 200
                                    pattern: ^[^ ]+$
                                entities:
                                  description: The names and positions of the entities that a selector finds.
                                  type: string
                                  maxLength: 1000
                                  pattern: ^@
                                  not:
                                    pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^| )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation(( [^ ]+){3})?))$|(^| run )function$
                                data:
                                  description: NBT, selected by the arguments of `data get`.
                                  type: string
                                  maxLength: 1000
                                  pattern: "^(entity|block|storage) "
                                chat:
                                  description: The chat lines, including `tellraw` and `title` text.
                                  type: boolean
                              x-kubernetes-validations:
                                - rule: "(has(self.score) ? 1 : 0) + (has(self.block) ? 1 : 0) + (has(self.entities) ? 1 : 0) + (has(self.data) ? 1 : 0) + (has(self.chat) ? 1 : 0) == 1"
                                  message: "set exactly one of: score, block, entities, data, chat"
                                - rule: "!has(self.among) || (has(self.block) ? 1 : 0) >= 1"
                                  message: among is valid only with block
                            measure:
                              description: Run ticks, and record their mean duration. Not in a `setup`.
                              type: object
                              properties:
                                ticks:
                                  type: integer
                                  minimum: 1
                                  maximum: 1000000
                                  description: The number of ticks to measure.
                                warmupTicks:
                                  description: "The number of ticks that run first and are not measured. Default: `ticks`, but at most 1000."
                                  type: integer
                                  minimum: 0
                                  maximum: 1000000
                                maxMspt:
                                  description: The step fails if the mean milliseconds per tick exceed this.
                                  type: number
                                  minimum: 0
                                  exclusiveMinimum: true
                              required:
                                - ticks
                          x-kubernetes-validations:
                            - rule: "(has(self.run) ? 1 : 0) + (has(self.step) ? 1 : 0) + (has(self.assert) ? 1 : 0) + (has(self.until) ? 1 : 0) + (has(self.do) ? 1 : 0) + (has(self.trigger) ? 1 : 0) + (has(self.observe) ? 1 : 0) + (has(self.expectLog) ? 1 : 0) + (has(self.expectChat) ? 1 : 0) + (has(self.measure) ? 1 : 0) == 1"
                              message: "set exactly one of: run, step, assert, until, do, trigger, observe, expectLog, expectChat, measure"
                            - rule: "!has(self.expect) || (has(self.run) ? 1 : 0) >= 1"
                              message: expect is valid only with run
                            - rule: "!has(self.equals) || (has(self.run) ? 1 : 0) >= 1"
                              message: equals is valid only with run
                            - rule: "!has(self.matches) || (has(self.run) ? 1 : 0) >= 1"
                              message: matches is valid only with run
                            - rule: "!has(self.allowFailure) || (has(self.run) ? 1 : 0) >= 1"
                              message: allowFailure is valid only with run
                            - rule: "!has(self.ticks) || (has(self.until) ? 1 : 0) >= 1"
                              message: ticks is valid only with until
                            - rule: "!has(self.player) || (has(self.do) ? 1 : 0) + (has(self.trigger) ? 1 : 0) >= 1"
                              message: player is valid only with do or trigger
                      steps:
                        description: What to do and check, in order.
                        minItems: 1
                        maxItems: 1000
                        type: array
                        items:
                          type: object
                          properties:
                            run:
                              description: An operator command. It fails when the game reports a failure, unless the reply meets an expectation or the requested state already holds. Only in a `setup`, or with genre `test`.
                              type: string
                              minLength: 1
                              maxLength: 1446
                              not:
                                pattern: "[\\r\\n]|(^| )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation(( [^ ]+){3})?))$|(^| run )function$"
                            expect:
                              description: "Text that the reply to `run` has to contain, as whole tokens: `2` is not found in `20`."
                              type: string
                              minLength: 1
                              maxLength: 4096
                            equals:
                              description: The whole reply to `run`. Leading and trailing white space is ignored.
                              type: string
                              maxLength: 4096
                            matches:
                              description: A JavaScript regular expression that has to match in the reply to `run`.
                              type: string
                              minLength: 1
                              maxLength: 4096
                            allowFailure:
                              description: "`true` continues when the game reports that `run` failed. A syntax error still fails the step."
                              type: boolean
                            expectLog:
                              description: Text that a console line has to contain, as whole tokens. It searches the lines since the scenario's first action, and before that action also those of the server's start and the setup.
                              type: string
                              minLength: 1
                              maxLength: 4096
                            expectChat:
                              description: Text that a chat line has to contain, as whole tokens, such as `[title to bot] You win`. It searches the lines since the scenario's first action, and before that action also those of the setup.
                              type: string
                              minLength: 1
                              maxLength: 4096
                            step:
                              description: Run exactly this many ticks, as fast as the server can.
                              type: integer
                              minimum: 1
                              maximum: 1000000
                            assert:
                              description: A condition that has to hold now, in the syntax of `execute`.
                              type: string
                              maxLength: 1400
                              pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                              not:
                                pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^| )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation(( [^ ]+){3})?))$|(^| run )function$
                            until:
                              description: Run one tick at a time until this holds.
                              type: string
                              maxLength: 1400
                              pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                              not:
                                pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^| )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation(( [^ ]+){3})?))$|(^| run )function$
                            ticks:
                              description: "The timeout of `until`, in ticks. Default: 200."
                              type: integer
                              minimum: 1
                              maximum: 1000000
                            player:
                              description: "The player that acts. Default: the first of `players`."
                              type: string
                              maxLength: 16
                              pattern: ^[A-Za-z0-9_]{1,16}$
                            do:
                              description: A Carpet action. It takes effect on the next tick.
                              type: string
                              maxLength: 100
                              pattern: ^(use|attack|jump|drop|dropStack|swapHands|move|look|turn|hotbar|sneak|unsneak|sprint|unsprint|mount|dismount|stop)( [-~^.a-z0-9 ]+)?$
                            trigger:
                              description: What the player types after `/trigger`.
                              type: string
                              maxLength: 100
                              pattern: ^[A-Za-z0-9_.+-]+( (set|add) -?[0-9]+)?$
                            observe:
                              description: Query the game state, and record the result.
                              type: object
                              properties:
                                score:
                                  description: A score, as holder and objective.
                                  type: string
                                  maxLength: 300
                                  pattern: ^[^ ]+ [^ ]+$
                                block:
                                  description: Which block is at this position.
                                  minItems: 3
                                  maxItems: 3
                                  type: array
                                  items:
                                    type: integer
                                among:
                                  description: "The candidate block ids, since the game can only test for a given id. Default: common blocks."
                                  maxItems: 64
                                  type: array
                                  items:
                                    type: string
                                    maxLength: 200
                                    pattern: ^[^ ]+$
                                entities:
                                  description: The names and positions of the entities that a selector finds.
                                  type: string
                                  maxLength: 1000
                                  pattern: ^@
                                  not:
                                    pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^| )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation(( [^ ]+){3})?))$|(^| run )function$
                                data:
                                  description: NBT, selected by the arguments of `data get`.
                                  type: string
                                  maxLength: 1000
                                  pattern: "^(entity|block|storage) "
                                chat:
                                  description: The chat lines, including `tellraw` and `title` text.
                                  type: boolean
                              x-kubernetes-validations:
                                - rule: "(has(self.score) ? 1 : 0) + (has(self.block) ? 1 : 0) + (has(self.entities) ? 1 : 0) + (has(self.data) ? 1 : 0) + (has(self.chat) ? 1 : 0) == 1"
                                  message: "set exactly one of: score, block, entities, data, chat"
                                - rule: "!has(self.among) || (has(self.block) ? 1 : 0) >= 1"
                                  message: among is valid only with block
                            measure:
                              description: Run ticks, and record their mean duration. Not in a `setup`.
                              type: object
                              properties:
                                ticks:
                                  type: integer
                                  minimum: 1
                                  maximum: 1000000
                                  description: The number of ticks to measure.
                                warmupTicks:
                                  description: "The number of ticks that run first and are not measured. Default: `ticks`, but at most 1000."
                                  type: integer
                                  minimum: 0
                                  maximum: 1000000
                                maxMspt:
                                  description: The step fails if the mean milliseconds per tick exceed this.
                                  type: number
                                  minimum: 0
                                  exclusiveMinimum: true
                              required:
                                - ticks
                          x-kubernetes-validations:
                            - rule: "(has(self.run) ? 1 : 0) + (has(self.step) ? 1 : 0) + (has(self.assert) ? 1 : 0) + (has(self.until) ? 1 : 0) + (has(self.do) ? 1 : 0) + (has(self.trigger) ? 1 : 0) + (has(self.observe) ? 1 : 0) + (has(self.expectLog) ? 1 : 0) + (has(self.expectChat) ? 1 : 0) + (has(self.measure) ? 1 : 0) == 1"
                              message: "set exactly one of: run, step, assert, until, do, trigger, observe, expectLog, expectChat, measure"
                            - rule: "!has(self.expect) || (has(self.run) ? 1 : 0) >= 1"
                              message: expect is valid only with run
                            - rule: "!has(self.equals) || (has(self.run) ? 1 : 0) >= 1"
                              message: equals is valid only with run
                            - rule: "!has(self.matches) || (has(self.run) ? 1 : 0) >= 1"
                              message: matches is valid only with run
                            - rule: "!has(self.allowFailure) || (has(self.run) ? 1 : 0) >= 1"
                              message: allowFailure is valid only with run
                            - rule: "!has(self.ticks) || (has(self.until) ? 1 : 0) >= 1"
                              message: ticks is valid only with until
                            - rule: "!has(self.player) || (has(self.do) ? 1 : 0) + (has(self.trigger) ? 1 : 0) >= 1"
                              message: player is valid only with do or trigger
                      script:
                        description: "TypeScript against `labfleet/scenario`: the text, or a source as for a mod."
                        x-kubernetes-preserve-unknown-fields: true
                      agent:
                        description: A model that plays with tools.
                        type: object
                        properties:
                          model:
                            type: object
                            properties:
                              baseURL:
                                type: string
                                maxLength: 2048
                                pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                                description: An OpenAI-compatible endpoint, up to `/chat/completions`. There is no default.
                              name:
                                type: string
                                minLength: 1
                                maxLength: 256
                                description: The model's name at the endpoint.
                              secretRef:
                                description: The API key. Without a cluster, it is read from the environment variable that `key` names.
                                type: object
                                properties:
                                  name:
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                    description: The name of the object, in the same namespace.
                                  key:
                                    type: string
                                    minLength: 1
                                    maxLength: 253
                                    description: The key in that object.
                                required:
                                  - name
                                  - key
                              price:
                                description: In the currency of `budget.money`, which needs it.
                                type: object
                                properties:
                                  input:
                                    type: number
                                    minimum: 0
                                    description: For a million prompt tokens.
                                  output:
                                    type: number
                                    minimum: 0
                                    description: For a million completion tokens.
                                required:
                                  - input
                                  - output
                              maxOutputTokens:
                                description: "For one reply, reasoning included. Default: 8192."
                                type: integer
                                minimum: 1
                                maximum: 1000000
                              limitField:
                                description: "The request field for `maxOutputTokens`. Default: `max_completion_tokens`."
                                type: string
                                enum:
                                  - max_completion_tokens
                                  - max_tokens
                              responseFormat:
                                description: "How a judge is asked for JSON. The answer is checked in every case. Default: `json_schema`."
                                type: string
                                enum:
                                  - json_schema
                                  - json_object
                                  - text
                              temperature:
                                description: "Default: the endpoint's."
                                type: number
                                minimum: 0
                                maximum: 2
                              seed:
                                description: "The sampling seed of the first trial and vote. Each further one adds 1. Default: none is sent."
                                type: integer
                                minimum: 0
                                maximum: 1000000000
                              extraBody:
                                description: Further fields of each request, such as `reasoning_effort`. Fields that labfleet sets are rejected.
                                type: object
                                additionalProperties:
                                  x-kubernetes-preserve-unknown-fields: true
                              vision:
                                description: "As a judge, it is also shown top-down frames. Default: `false`."
                                type: boolean
                            required:
                              - baseURL
                              - name
                            description: The model that plays.
                          goal:
                            description: "The agent's goal. Default: to reach the scenario's ending."
                            type: string
                            maxLength: 16384
                          allow:
                            description: "The tools that it has. Default: all that the genre permits."
                            maxItems: 8
                            type: array
                            items:
                              type: string
                              enum:
                                - act
                                - trigger
                                - step
                                - check
                                - observe
                                - run
                                - recipes
                                - finish
                          deny:
                            description: Tools that it does not have, whatever `allow` says.
                            maxItems: 8
                            type: array
                            items:
                              type: string
                              enum:
                                - act
                                - trigger
                                - step
                                - check
                                - observe
                                - run
                                - recipes
                                - finish
                          historyCharacters:
                            description: "The maximum length of the history in a prompt. The oldest turns are omitted first. Default: 120,000, which is roughly 40,000 tokens."
                            type: integer
                            minimum: 1000
                            maximum: 10000000
                        required:
                          - model
                      gametest:
                        description: Runs Fabric GameTests and PackTest functions, on a GameTest server with the lab's mods and data packs.
                        type: object
                        properties:
                          mods:
                            description: Mods that only the tests need, such as a jar of tests or PackTest. They merge by name with the lab's.
                            maxItems: 16
                            type: array
                            items:
                              type: object
                              properties:
                                name:
                                  description: "The file name in the lab, and what a variant replaces. Default: from the source."
                                  type: string
                                  maxLength: 200
                                  pattern: ^[^./\\:*?"<>|\r\n][^/\\:*?"<>|\r\n]*$
                                modrinth:
                                  description: A Modrinth project, by slug or id.
                                  type: string
                                  maxLength: 64
                                  pattern: ^[A-Za-z0-9_-][A-Za-z0-9._+-]*$
                                version:
                                  description: "Its version number or id. Default: the newest release for this game."
                                  type: string
                                  minLength: 1
                                  maxLength: 128
                                url:
                                  description: A file to download.
                                  type: string
                                  maxLength: 2048
                                  pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                                secretRef:
                                  description: The `Authorization` header for `url`; a lone token is sent as a bearer token. Without a cluster, it is read from the environment variable that `key` names.
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      description: The name of the object, in the same namespace.
                                    key:
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      description: The key in that object.
                                  required:
                                    - name
                                    - key
                                configMap:
                                  description: A file in a ConfigMap, of 1 MiB at most.
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      description: The name of the object, in the same namespace.
                                    key:
                                      type: string
                                      minLength: 1
                                      maxLength: 253
                                      description: The key in that object.
                                  required:
                                    - name
                                    - key
                                path:
                                  description: A local path, which `labfleet apply` uploads. It may be a glob with one match.
                                  type: string
                                  minLength: 1
                                  maxLength: 4096
                                sha256:
                                  description: Pins the content. Alone, it names a file that `labfleet push` uploaded.
                                  type: string
                                  maxLength: 71
                                  pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                                refresh:
                                  description: A new value fetches this one again.
                                  x-kubernetes-int-or-string: true
                                multiple:
                                  description: Takes every jar that the glob in `path` matches. A directory as `path` does so without this field.
                                  type: boolean
                                optional:
                                  description: Skips a jar that is client-only, or whose mod id another entry or the modpack provides.
                                  type: boolean
                              x-kubernetes-validations:
                                - rule: "(has(self.modrinth) ? 1 : 0) + (has(self.url) ? 1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.path) ? 1 : 0) <= 1"
                                  message: "set at most one of: modrinth, url, configMap, path"
                                - rule: "(has(self.modrinth) ? 1 : 0) + (has(self.url) ? 1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.path) ? 1 : 0) + (has(self.sha256) ? 1 : 0) >= 1"
                                  message: "set at least one of: modrinth, url, configMap, path, sha256"
                                - rule: "!has(self.version) || (has(self.modrinth) ? 1 : 0) >= 1"
                                  message: version is valid only with modrinth
                                - rule: "!has(self.secretRef) || (has(self.url) ? 1 : 0) >= 1"
                                  message: secretRef is valid only with url
                                - rule: "!has(self.path)"
                                  message: "a cluster cannot read path: use `labfleet apply`, or url, configMap, or the sha256 that `labfleet push` prints"
                          filter:
                            description: "The ids of the tests to run, with `*` and `?` as wildcards. Default: all tests."
                            type: string
                            maxLength: 200
                            pattern: ^[a-z0-9_.*?-]+:[a-z0-9_./*?-]+$
                      environment:
                        description: A client of `createEnvironment` chooses the steps, and each of its episodes is a trial.
                        type: object
                        properties:
                          maxTicks:
                            description: "The number of ticks after which an episode is truncated. Default: 6000."
                            type: integer
                            minimum: 1
                            maximum: 1000000
                          clientTimeout:
                            description: "The time without a heartbeat from the client after which an episode's lab is released. Default: `2m`."
                            type: string
                            maxLength: 24
                            pattern: ^([0-9]{1,5}[dhms]){1,4}$
                          customReward:
                            description: "The client computes the reward of each action. Default: `false`."
                            type: boolean
                    required:
                      - name
                    x-kubernetes-validations:
                      - rule: "(has(self.steps) ? 1 : 0) + (has(self.agent) ? 1 : 0) + (has(self.gametest) ? 1 : 0) + (has(self.environment) ? 1 : 0) <= 1"
                        message: "set exactly one of: steps, script, agent, gametest, environment"
                      - rule: "!has(self.gametest) || !(has(self.setup) || has(self.ending))"
                        message: a GameTest server accepts no commands, so a scenario with `gametest` cannot have `setup` or `ending`
                      - rule: self.name != 'idle-control' && !self.name.startsWith('idle-control.')
                        message: the names idle-control and idle-control.* are reserved for the scenarios that labfleet adds
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                  description: The scenarios to play.
                only:
                  description: Play only these scenarios, as `labfleet apply --scenario` does. If any is left out, no judge runs, and a pass is `Inconclusive` with the reason `SelectionPassed`.
                  minItems: 1
                  maxItems: 64
                  type: array
                  items:
                    type: string
                    maxLength: 63
                    pattern: ^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?$
                episodes:
                  description: "With an `environment` scenario: the episodes that its clients request. A change starts no new attempt."
                  type: object
                  properties:
                    count:
                      type: integer
                      minimum: 1
                      description: The highest episode number so far.
                    requests:
                      maxItems: 1000
                      type: array
                      items:
                        type: object
                        properties:
                          trial:
                            type: integer
                            minimum: 1
                            description: The episode's number, which is unique across the variants.
                          variant:
                            type: string
                            maxLength: 63
                            pattern: ^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?$
                            description: The variant that it plays.
                          prefetch:
                            description: "No client waits for it yet, so it is prepared only with spare capacity. Default: `false`."
                            type: boolean
                          parent:
                            description: "The state that it continues from. Default: a fresh lab."
                            type: object
                            properties:
                              trial:
                                type: integer
                                minimum: 1
                                description: The number of the episode that was forked.
                              event:
                                type: string
                                maxLength: 1000
                                description: The id of its `episode.forked` event.
                            required:
                              - trial
                              - event
                        required:
                          - trial
                          - variant
                      description: The current and the prepared episode of each open environment.
                  required:
                    - count
                    - requests
                judges:
                  description: Each has to pass a trial that passed its gates.
                  maxItems: 8
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        maxLength: 63
                        pattern: ^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?$
                        description: The name that reports use.
                      model:
                        description: A model that reads the record of each trial.
                        type: object
                        properties:
                          baseURL:
                            type: string
                            maxLength: 2048
                            pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                            description: An OpenAI-compatible endpoint, up to `/chat/completions`. There is no default.
                          name:
                            type: string
                            minLength: 1
                            maxLength: 256
                            description: The model's name at the endpoint.
                          secretRef:
                            description: The API key. Without a cluster, it is read from the environment variable that `key` names.
                            type: object
                            properties:
                              name:
                                type: string
                                minLength: 1
                                maxLength: 253
                                description: The name of the object, in the same namespace.
                              key:
                                type: string
                                minLength: 1
                                maxLength: 253
                                description: The key in that object.
                            required:
                              - name
                              - key
                          price:
                            description: In the currency of `budget.money`, which needs it.
                            type: object
                            properties:
                              input:
                                type: number
                                minimum: 0
                                description: For a million prompt tokens.
                              output:
                                type: number
                                minimum: 0
                                description: For a million completion tokens.
                            required:
                              - input
                              - output
                          maxOutputTokens:
                            description: "For one reply, reasoning included. Default: 8192."
                            type: integer
                            minimum: 1
                            maximum: 1000000
                          limitField:
                            description: "The request field for `maxOutputTokens`. Default: `max_completion_tokens`."
                            type: string
                            enum:
                              - max_completion_tokens
                              - max_tokens
                          responseFormat:
                            description: "How a judge is asked for JSON. The answer is checked in every case. Default: `json_schema`."
                            type: string
                            enum:
                              - json_schema
                              - json_object
                              - text
                          temperature:
                            description: "Default: the endpoint's."
                            type: number
                            minimum: 0
                            maximum: 2
                          seed:
                            description: "The sampling seed of the first trial and vote. Each further one adds 1. Default: none is sent."
                            type: integer
                            minimum: 0
                            maximum: 1000000000
                          extraBody:
                            description: Further fields of each request, such as `reasoning_effort`. Fields that labfleet sets are rejected.
                            type: object
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                          vision:
                            description: "As a judge, it is also shown top-down frames. Default: `false`."
                            type: boolean
                        required:
                          - baseURL
                          - name
                      container:
                        description: Your own program. It reads the file `$LABFLEET_DOSSIER`, and writes its answer to `$LABFLEET_ANSWER`.
                        type: object
                        properties:
                          image:
                            type: string
                            minLength: 1
                            description: Its image.
                          command:
                            description: As on a Pod.
                            type: array
                            items:
                              type: string
                          args:
                            description: As on a Pod.
                            type: array
                            items:
                              type: string
                          env:
                            description: Environment variables with literal values.
                            type: array
                            items:
                              type: object
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                              required:
                                - name
                                - value
                          resources:
                            description: As on a Pod.
                            properties: {}
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                          - image
                      criteria:
                        description: "All have to pass. Default: the end can be reached, decisions cost something, and it meets the brief."
                        minItems: 1
                        maxItems: 16
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                              maxLength: 63
                              pattern: ^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?$
                              description: The name that reports use.
                            question:
                              type: string
                              minLength: 1
                              maxLength: 4096
                              description: A question to which "yes" is a pass.
                          required:
                            - name
                            - question
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys:
                          - name
                      votes:
                        description: "How often the model is asked. A criterion needs a majority. Default: 1."
                        type: integer
                        minimum: 1
                        maximum: 15
                    required:
                      - name
                    x-kubernetes-validations:
                      - rule: "(has(self.model) ? 1 : 0) + (has(self.container) ? 1 : 0) == 1"
                        message: "set exactly one of: model, container"
                      - rule: "!has(self.votes) || (has(self.model) ? 1 : 0) >= 1"
                        message: votes is valid only with model
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                budget:
                  description: Limits on cost, tokens, turns and time.
                  type: object
                  properties:
                    money:
                      description: The attempt's hard limit, for agents and judges together. Each model needs a `price`.
                      type: number
                      minimum: 0
                      exclusiveMinimum: true
                    tokens:
                      description: "The attempt's hard limit, in tokens. Default: 5,000,000."
                      type: integer
                      minimum: 1
                    softStop:
                      description: "The fraction of a limit after which no agent takes another turn. Default: 0.8."
                      type: number
                      minimum: 0
                      exclusiveMinimum: true
                      maximum: 1
                    steps:
                      description: "An agent's turns in one scenario, or the actions of an episode. Default: 150, or 10,000 actions."
                      type: integer
                      minimum: 1
                      maximum: 10000
                    time:
                      description: "The wall time of one scenario, or of one judge. Default: `10m`."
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
                  message: "set exactly one of: lab, fleet"
                - rule: "!has(self.only) || self.only.all(n, self.scenarios.exists(s, s.name == n))"
                  message: each entry of `only` must be the name of a scenario
                - rule: self.scenarios.all(s, !has(s.environment) || (has(self.fleet) && size(self.scenarios) == 1 && !has(s.ending)))
                  message: a scenario with `environment` requires `fleet`, must be the only scenario, and cannot have `ending`
                - rule: self.genre == 'test' || (has(self.players) && size(self.players) > 0 && has(self.started) && has(self.judges))
                  message: "genres sandbox and game require `players`, `started` and `judges`. Set `judges: []` for no judges"
                - rule: self.genre == 'test' || self.scenarios.all(s, !has(s.steps) || s.steps.all(t, !has(t.run)))
                  message: only genre test may `run` commands in a scenario, because a player has no operator permissions. Move them to `setup`
                - rule: self.genre == 'test' || self.scenarios.all(s, !has(s.gametest))
                  message: a scenario with `gametest` requires genre test
                - rule: self.genre != 'game' || (has(self.endings) && ['win', 'lose'].all(e, self.scenarios.exists(s, has(s.environment) || (has(s.ending) && s.ending == e))))
                  message: "genre game requires `endings`, a scenario with `ending: win` and one with `ending: lose`"
                - rule: has(self.endings) || self.scenarios.all(s, !has(s.ending))
                  message: a scenario with `ending` requires `endings`
              description: The desired state.
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation of the spec that this status describes.
                  type: integer
                conditions:
                  description: "`Ready`, and `Reconciling` or `Stalled` while either holds, as kstatus reads them. A Lab also has `Verified`. A Playtest is `Complete` with any verdict, and `Ready` only with a pass; it has `Verified` only as `False`, when a request to rejudge was rejected. `StoreAvailable` is present, as `False`, while an outage of the store blocks the resource."
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: The condition type.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether the condition is true.
                      reason:
                        type: string
                        description: The machine-readable cause, in one word.
                      message:
                        type: string
                        description: The human-readable cause.
                      observedGeneration:
                        description: The generation of the spec that the condition describes.
                        type: integer
                      lastTransitionTime:
                        type: string
                        description: When `status` last changed.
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
                  description: The phase of the attempt.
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
                rejudged:
                  description: A fingerprint of the last `labfleet.dev/rejudge` annotation that was acted on.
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
                  description: Finished trials and total trials, such as `2/5`.
                  type: string
                activePlays:
                  description: "Plays that are admitted: they are playing, or their labs are starting."
                  type: integer
                waitingPlays:
                  description: Plays that `parallelism` allows, but that wait for a limit or a quota.
                  type: integer
                queuePosition:
                  description: The position among the namespace's playtests that have waiting plays. The next to be admitted is 1.
                  type: integer
                eventCount:
                  description: The length of the attempt's event stream. If the store has fewer events, the verdict is `Error`.
                  type: integer
                rejected:
                  description: The variants that are Rejected, with commas between them.
                  type: string
                replacedWorld:
                  description: The name of the snapshot that holds the lab's world from before this attempt reset it.
                  type: string
                variants:
                  description: The results of each variant.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The variant's name.
                      verdict:
                        description: Its verdict, once all its trials have finished.
                        type: string
                        enum:
                          - Accepted
                          - Passed
                          - Rejected
                          - Inconclusive
                          - Error
                      trials:
                        type: integer
                        description: How many trials it gets.
                      finished:
                        type: integer
                        description: Trials that have a result.
                      reachedGates:
                        type: integer
                        description: Trials in which every scenario was played, and nothing but the subject failed.
                      passedGates:
                        type: integer
                        description: Trials in which nothing failed in any scenario.
                      passed:
                        type: integer
                        description: Trials that every judge, if there is one, passed too.
                      baseline:
                        description: A key that changes with any hash behind these results. Only results with equal keys are comparable.
                        type: string
                      interval:
                        description: "The 95% Wilson interval of its pass rate: two numbers from 0 to 1."
                        type: array
                        items:
                          type: number
                      failures:
                        description: "Failed trials, by failure class: `subject`, `driver`, `infrastructure`, `judge`, `budget` or `unknown`."
                        type: object
                        additionalProperties:
                          type: integer
                    required:
                      - name
                      - trials
                      - finished
                      - reachedGates
                      - passedGates
                      - passed
                episodes:
                  description: The requested episodes that have started.
                  type: array
                  items:
                    type: object
                    properties:
                      trial:
                        type: integer
                        description: The episode's number.
                      lab:
                        description: The name of its lab, until it has finished.
                        type: string
                      outcome:
                        description: Set once it has finished.
                        type: object
                        properties:
                          blame:
                            description: The failure class. Absent if nothing failed.
                            type: string
                          reason:
                            type: string
                            description: The cause, as one word.
                          message:
                            type: string
                            description: The cause, as a sentence.
                        required:
                          - reason
                          - message
                    required:
                      - trial
                spent:
                  description: The total usage of agents and judges.
                  type: object
                  properties:
                    tokens:
                      type: integer
                      description: Input and output tokens.
                    money:
                      type: number
                      description: In the currency of the models' `price`.
                  required:
                    - tokens
                    - money
              description: The observed state. Only the controller writes it.
              default:
                observedGeneration: -1
                phase: Pending
