# Generated from manifests/chart by `make generate`. Install it with `kubectl apply --server-side -f`.
apiVersion: v1
kind: Namespace
metadata:
  name: labfleet-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
---
# Source: labfleet/templates/disruption-budget.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  # The controller creates a budget named `labfleet` in each namespace that has labs.
  name: labfleet-controller
  namespace: labfleet-system
  labels:
    app.kubernetes.io/name: labfleet
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
spec:
  # A drain can always evict a single replica, and evicts several replicas one at a time.
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: labfleet
      app.kubernetes.io/component: controller
---
# Source: labfleet/templates/rbac-controller.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: labfleet
  namespace: labfleet-system
  labels:
    app.kubernetes.io/name: labfleet
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
---
# Source: labfleet/templates/volume.yaml
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: labfleet
  namespace: labfleet-system
  labels:
    app.kubernetes.io/name: labfleet
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 20Gi
---
# Source: labfleet/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: labclaims.labfleet.dev
spec:
  group: labfleet.dev
  names:
    categories:
    - labfleet-all
    kind: LabClaim
    plural: labclaims
    singular: labclaim
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .spec.fleet
      name: Fleet
      type: string
    - jsonPath: .spec.variant
      name: Variant
      type: string
    - jsonPath: .status.lab
      name: Lab
      type: string
    - jsonPath: .status.expiresAt
      name: Expires
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: One ready lab of a fleet, for one user. The lab is destroyed
          when the claim is deleted or expires.
        properties:
          metadata:
            properties:
              name:
                maxLength: 63
                type: string
            type: object
          spec:
            description: The desired state.
            properties:
              fleet:
                description: The fleet to take a lab from.
                maxLength: 63
                pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                type: string
              revision:
                description: A revision from the fleet's status, to get that spec
                  even after the fleet has changed.
                maxLength: 71
                pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                type: string
              ttl:
                description: 'The lifetime of the lab after it is bound. Default:
                  `1h`.'
                maxLength: 24
                pattern: ^([0-9]{1,5}[dhms]){1,4}$
                type: string
              variant:
                description: 'The variant. Default: the first.'
                maxLength: 63
                pattern: ^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?$
                type: string
            required:
            - fleet
            type: object
            x-kubernetes-validations:
            - message: 'fleet, variant and revision are immutable: only ttl can change'
              rule: '(has(self.fleet) ? has(oldSelf.fleet) && self.fleet == oldSelf.fleet
                : !has(oldSelf.fleet)) && (has(self.variant) ? has(oldSelf.variant)
                && self.variant == oldSelf.variant : !has(oldSelf.variant)) && (has(self.revision)
                ? has(oldSelf.revision) && self.revision == oldSelf.revision : !has(oldSelf.revision))'
          status:
            default:
              observedGeneration: -1
              phase: Pending
            description: The observed state. Only the controller writes it.
            properties:
              address:
                description: The lab's address.
                type: string
              boundAt:
                description: When the claim was bound.
                type: string
              conditions:
                description: '`Ready`, and `Reconciling` or `Stalled` while either
                  holds, as kstatus reads them. A Lab also has `Verified`. A Playtest
                  is `Complete` with any verdict, and `Ready` only with a pass; it
                  has `Verified` only as `False`, when a request to rejudge was rejected.
                  `StoreAvailable` is present, as `False`, while an outage of the
                  store blocks the resource.'
                items:
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      type: string
                    message:
                      description: The human-readable cause.
                      type: string
                    observedGeneration:
                      description: The generation of the spec that the condition describes.
                      type: integer
                    reason:
                      description: The machine-readable cause, in one word.
                      type: string
                    status:
                      description: Whether the condition is true.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The condition type.
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              expiresAt:
                description: When the lab is destroyed.
                type: string
              lab:
                description: The name of the bound lab.
                type: string
              observedGeneration:
                description: The generation of the spec that this status describes.
                type: integer
              phase:
                description: '`Lost` means that the lab was deleted while it was bound.'
                enum:
                - Pending
                - Bound
                - Expired
                - Lost
                type: string
              ports:
                description: The lab's four ports.
                properties:
                  bridge:
                    description: For its bridge, on loopback.
                    maximum: 65535
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - message: a port must be 0 (assigned automatically) or at least
                        1024
                      rule: self == 0 || self >= 1024
                  rcon:
                    description: RCON, served and recorded by the audit sidecar.
                    maximum: 65535
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - message: a port must be 0 (assigned automatically) or at least
                        1024
                      rule: self == 0 || self >= 1024
                  server:
                    description: The game port.
                    maximum: 65535
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - message: a port must be 0 (assigned automatically) or at least
                        1024
                      rule: self == 0 || self >= 1024
                  vantage:
                    description: For a server-vantage mod, on loopback.
                    maximum: 65535
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - message: a port must be 0 (assigned automatically) or at least
                        1024
                      rule: self == 0 || self >= 1024
                required:
                - server
                - rcon
                - vantage
                - bridge
                type: object
              queuedAt:
                description: When the claim was queued, which determines its position
                  in the queue.
                type: string
              sentExpiresAt:
                description: The `expiresAt` that the lab's sidecar has received.
                  Internal to the controller.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
# Source: labfleet/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: labfleets.labfleet.dev
spec:
  group: labfleet.dev
  names:
    categories:
    - labfleet-all
    kind: LabFleet
    plural: labfleets
    singular: labfleet
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.replicas
      name: Replicas
      type: integer
    - jsonPath: .status.ready
      name: Ready
      type: integer
    - jsonPath: .status.claimed
      name: Claimed
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Keeps unclaimed labs of each variant ready, for a LabClaim or
          a Playtest to take.
        properties:
          metadata:
            properties:
              name:
                maxLength: 63
                type: string
            type: object
          spec:
            description: The desired state.
            properties:
              autoscale:
                description: Sizes the warm pool of each variant by the demand for
                  claims. A pool is never smaller than `replicas`.
                properties:
                  maxReplicas:
                    description: The largest size of each warm pool. It does not limit
                      claims.
                    maximum: 2000
                    minimum: 0
                    type: integer
                  minReplicas:
                    description: 'The size of each warm pool without demand. Default:
                      0.'
                    maximum: 2000
                    minimum: 0
                    type: integer
                  scaleDownDelay:
                    description: 'How long a pool keeps its size after demand falls.
                      Default: `5m`.'
                    maxLength: 24
                    pattern: ^([0-9]{1,5}[dhms]){1,4}$
                    type: string
                required:
                - maxReplicas
                type: object
                x-kubernetes-validations:
                - message: minReplicas must not exceed maxReplicas
                  rule: '!has(self.minReplicas) || self.minReplicas <= self.maxReplicas'
              matrix:
                description: The axes of a Cartesian product. Each combination is
                  a variant, named by its values joined with `.`.
                items:
                  oneOf:
                  - required:
                    - values
                  - required:
                    - options
                  properties:
                    name:
                      description: 'The name of the axis. With `options`, the field
                        that it sets: `minecraft`, `loader`, `memory`, `frozen`, `world.preset`,
                        `world.seed`, `world.snapshot`, `properties.KEY` or `files.NAME`.'
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?$
                      type: string
                    options:
                      description: Plain values of the field `name`, in place of `values`.
                        Each gets a name such as `loader-0.19.5`.
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                      maxItems: 64
                      minItems: 1
                      type: array
                    values:
                      description: The values of the axis, each in the format of a
                        variant.
                      items:
                        properties:
                          name:
                            description: The name that claims and verdicts use.
                            maxLength: 63
                            pattern: ^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?$
                            type: string
                          spec:
                            description: Overrides of the template. Maps merge, mods
                              and data packs merge by name, and the rest is replaced.
                            properties:
                              acceptEula:
                                description: Your acceptance of the Minecraft EULA.
                                  It is never a default.
                                type: boolean
                                x-kubernetes-validations:
                                - message: a server runs only if you accept https://aka.ms/MinecraftEULA
                                  rule: self
                              auditDir:
                                description: 'The directory of audit files that mods
                                  write, relative to the server directory. Default:
                                  `audit`.'
                                maxLength: 1024
                                minLength: 1
                                type: string
                              config:
                                description: A directory or a zip whose files are
                                  copied to `config/`.
                                properties:
                                  configMap:
                                    description: A file in a ConfigMap, of 1 MiB at
                                      most.
                                    properties:
                                      key:
                                        description: The key in that object.
                                        maxLength: 253
                                        minLength: 1
                                        type: string
                                      name:
                                        description: The name of the object, in the
                                          same namespace.
                                        maxLength: 253
                                        minLength: 1
                                        type: string
                                    required:
                                    - name
                                    - key
                                    type: object
                                  path:
                                    description: A local path, which `labfleet apply`
                                      uploads. It may be a glob with one match.
                                    maxLength: 4096
                                    minLength: 1
                                    type: string
                                  secretRef:
                                    description: The `Authorization` header for `url`;
                                      a lone token is sent as a bearer token. Without
                                      a cluster, it is read from the environment variable
                                      that `key` names.
                                    properties:
                                      key:
                                        description: The key in that object.
                                        maxLength: 253
                                        minLength: 1
                                        type: string
                                      name:
                                        description: The name of the object, in the
                                          same namespace.
                                        maxLength: 253
                                        minLength: 1
                                        type: string
                                    required:
                                    - name
                                    - key
                                    type: object
                                  sha256:
                                    description: Pins the content. Alone, it names
                                      a file that `labfleet push` uploaded.
                                    maxLength: 71
                                    pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                                    type: string
                                  url:
                                    description: A file to download.
                                    maxLength: 2048
                                    pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                                    type: string
                                type: object
                                x-kubernetes-validations:
                                - message: 'set at most one of: url, configMap, path'
                                  rule: '(has(self.url) ? 1 : 0) + (has(self.configMap)
                                    ? 1 : 0) + (has(self.path) ? 1 : 0) <= 1'
                                - message: 'set at least one of: url, configMap, path,
                                    sha256'
                                  rule: '(has(self.url) ? 1 : 0) + (has(self.configMap)
                                    ? 1 : 0) + (has(self.path) ? 1 : 0) + (has(self.sha256)
                                    ? 1 : 0) >= 1'
                                - message: secretRef is valid only with url
                                  rule: '!has(self.secretRef) || (has(self.url) ?
                                    1 : 0) >= 1'
                                - message: 'a cluster cannot read path: use `labfleet
                                    apply`, or url, configMap, or the sha256 that
                                    `labfleet push` prints'
                                  rule: '!has(self.path)'
                              datapacks:
                                description: 'The data packs: zips, directories as
                                  `path`, or `files`. A later pack overrides an earlier
                                  one.'
                                items:
                                  properties:
                                    configMap:
                                      description: A file in a ConfigMap, of 1 MiB
                                        at most.
                                      properties:
                                        key:
                                          description: The key in that object.
                                          maxLength: 253
                                          minLength: 1
                                          type: string
                                        name:
                                          description: The name of the object, in
                                            the same namespace.
                                          maxLength: 253
                                          minLength: 1
                                          type: string
                                      required:
                                      - name
                                      - key
                                      type: object
                                    files:
                                      additionalProperties:
                                        maxLength: 262144
                                        type: string
                                      description: The files of an inline pack, by
                                        path. A `pack.mcmeta` is added if there is
                                        none.
                                      type: object
                                    modrinth:
                                      description: A Modrinth project, by slug or
                                        id.
                                      maxLength: 64
                                      pattern: ^[A-Za-z0-9_-][A-Za-z0-9._+-]*$
                                      type: string
                                    name:
                                      description: 'The file name in the lab, and
                                        what a variant replaces. Default: from the
                                        source.'
                                      maxLength: 200
                                      pattern: ^[^./\\:*?"<>|\r\n][^/\\:*?"<>|\r\n]*$
                                      type: string
                                    path:
                                      description: A local path, which `labfleet apply`
                                        uploads. It may be a glob with one match.
                                      maxLength: 4096
                                      minLength: 1
                                      type: string
                                    refresh:
                                      description: A new value fetches this one again.
                                      x-kubernetes-int-or-string: true
                                    secretRef:
                                      description: The `Authorization` header for
                                        `url`; a lone token is sent as a bearer token.
                                        Without a cluster, it is read from the environment
                                        variable that `key` names.
                                      properties:
                                        key:
                                          description: The key in that object.
                                          maxLength: 253
                                          minLength: 1
                                          type: string
                                        name:
                                          description: The name of the object, in
                                            the same namespace.
                                          maxLength: 253
                                          minLength: 1
                                          type: string
                                      required:
                                      - name
                                      - key
                                      type: object
                                    sha256:
                                      description: Pins the content. Alone, it names
                                        a file that `labfleet push` uploaded.
                                      maxLength: 71
                                      pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                                      type: string
                                    url:
                                      description: A file to download.
                                      maxLength: 2048
                                      pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                                      type: string
                                    version:
                                      description: 'Its version number or id. Default:
                                        the newest release for this game.'
                                      maxLength: 128
                                      minLength: 1
                                      type: string
                                  type: object
                                  x-kubernetes-validations:
                                  - message: 'set at most one of: modrinth, url, configMap,
                                      path, files'
                                    rule: '(has(self.modrinth) ? 1 : 0) + (has(self.url)
                                      ? 1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.path)
                                      ? 1 : 0) + (has(self.files) ? 1 : 0) <= 1'
                                  - message: 'set at least one of: modrinth, url,
                                      configMap, path, files, sha256'
                                    rule: '(has(self.modrinth) ? 1 : 0) + (has(self.url)
                                      ? 1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.path)
                                      ? 1 : 0) + (has(self.files) ? 1 : 0) + (has(self.sha256)
                                      ? 1 : 0) >= 1'
                                  - message: version is valid only with modrinth
                                    rule: '!has(self.version) || (has(self.modrinth)
                                      ? 1 : 0) >= 1'
                                  - message: secretRef is valid only with url
                                    rule: '!has(self.secretRef) || (has(self.url)
                                      ? 1 : 0) >= 1'
                                  - message: 'a cluster cannot read path: use `labfleet
                                      apply`, or url, configMap, or the sha256 that
                                      `labfleet push` prints'
                                    rule: '!has(self.path)'
                                  - message: files is valid only with name
                                    rule: '!has(self.files) || (has(self.name) ? 1
                                      : 0) >= 1'
                                maxItems: 200
                                type: array
                              debug:
                                description: 'Accepts a Java debugger through `labfleet
                                  forward LAB debug`, and disables `max-tick-time`.
                                  Default: `false`.'
                                type: boolean
                              dependencies:
                                description: 'With `required`, adds the required dependencies
                                  of each `modrinth` mod, recursively. Default: `none`.'
                                enum:
                                - none
                                - required
                                type: string
                              expose:
                                description: '`HostPort` opens the game and RCON ports
                                  on the node. Default: `Cluster`.'
                                enum:
                                - Cluster
                                - HostPort
                                type: string
                              files:
                                additionalProperties:
                                  maxLength: 262144
                                  type: string
                                description: Small text files, by path under `config/`.
                                type: object
                              frozen:
                                description: 'Freeze ticks before Ready. Default:
                                  `false`, and `true` in a fleet.'
                                type: boolean
                              jvmArgs:
                                description: More arguments for the JVM.
                                items:
                                  maxLength: 4096
                                  minLength: 1
                                  type: string
                                maxItems: 200
                                type: array
                              loader:
                                description: 'The Fabric Loader version. Default:
                                  that of `modpack`, or the stable one.'
                                maxLength: 32
                                pattern: ^[0-9][0-9A-Za-z.+-]*$
                                type: string
                              memory:
                                description: 'The heap. The container''s limit adds
                                  headroom. Default: `2Gi`.'
                                maxLength: 16
                                pattern: ^[0-9]{1,7}([.][0-9]{1,3})?(Mi|Gi|M|G|m|g)$
                                type: string
                              minecraft:
                                description: 'The game version, in quotes. Default:
                                  that of `modpack`, or `"26.2"`.'
                                maxLength: 32
                                pattern: ^(2[6-9]|[3-9][0-9])[.][0-9][0-9A-Za-z.-]*$
                                type: string
                              modpack:
                                description: A Modrinth modpack (`.mrpack`). The other
                                  fields of the spec take precedence over its content.
                                properties:
                                  configMap:
                                    description: A file in a ConfigMap, of 1 MiB at
                                      most.
                                    properties:
                                      key:
                                        description: The key in that object.
                                        maxLength: 253
                                        minLength: 1
                                        type: string
                                      name:
                                        description: The name of the object, in the
                                          same namespace.
                                        maxLength: 253
                                        minLength: 1
                                        type: string
                                    required:
                                    - name
                                    - key
                                    type: object
                                  exclude:
                                    description: Mod ids, file names, paths or globs
                                      that are not installed.
                                    items:
                                      maxLength: 200
                                      minLength: 1
                                      type: string
                                    maxItems: 200
                                    type: array
                                  include:
                                    description: Mod ids, file names, paths or globs
                                      that are installed even if `exclude` or the
                                      pack rules them out.
                                    items:
                                      maxLength: 200
                                      minLength: 1
                                      type: string
                                    maxItems: 200
                                    type: array
                                  modrinth:
                                    description: A Modrinth project, by slug or id.
                                    maxLength: 64
                                    pattern: ^[A-Za-z0-9_-][A-Za-z0-9._+-]*$
                                    type: string
                                  path:
                                    description: A local path, which `labfleet apply`
                                      uploads. It may be a glob with one match.
                                    maxLength: 4096
                                    minLength: 1
                                    type: string
                                  secretRef:
                                    description: The `Authorization` header for `url`;
                                      a lone token is sent as a bearer token. Without
                                      a cluster, it is read from the environment variable
                                      that `key` names.
                                    properties:
                                      key:
                                        description: The key in that object.
                                        maxLength: 253
                                        minLength: 1
                                        type: string
                                      name:
                                        description: The name of the object, in the
                                          same namespace.
                                        maxLength: 253
                                        minLength: 1
                                        type: string
                                    required:
                                    - name
                                    - key
                                    type: object
                                  sha256:
                                    description: Pins the content. Alone, it names
                                      a file that `labfleet push` uploaded.
                                    maxLength: 71
                                    pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                                    type: string
                                  url:
                                    description: A file to download.
                                    maxLength: 2048
                                    pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                                    type: string
                                  version:
                                    description: 'Its version number or id. Default:
                                      the newest release for this game.'
                                    maxLength: 128
                                    minLength: 1
                                    type: string
                                type: object
                                x-kubernetes-validations:
                                - message: 'set at most one of: modrinth, url, configMap,
                                    path'
                                  rule: '(has(self.modrinth) ? 1 : 0) + (has(self.url)
                                    ? 1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.path)
                                    ? 1 : 0) <= 1'
                                - message: version is valid only with modrinth
                                  rule: '!has(self.version) || (has(self.modrinth)
                                    ? 1 : 0) >= 1'
                                - message: secretRef is valid only with url
                                  rule: '!has(self.secretRef) || (has(self.url) ?
                                    1 : 0) >= 1'
                                - message: 'a cluster cannot read path: use `labfleet
                                    apply`, or url, configMap, or the sha256 that
                                    `labfleet push` prints'
                                  rule: '!has(self.path)'
                              mods:
                                description: The mods.
                                items:
                                  properties:
                                    configMap:
                                      description: A file in a ConfigMap, of 1 MiB
                                        at most.
                                      properties:
                                        key:
                                          description: The key in that object.
                                          maxLength: 253
                                          minLength: 1
                                          type: string
                                        name:
                                          description: The name of the object, in
                                            the same namespace.
                                          maxLength: 253
                                          minLength: 1
                                          type: string
                                      required:
                                      - name
                                      - key
                                      type: object
                                    modrinth:
                                      description: A Modrinth project, by slug or
                                        id.
                                      maxLength: 64
                                      pattern: ^[A-Za-z0-9_-][A-Za-z0-9._+-]*$
                                      type: string
                                    multiple:
                                      description: Takes every jar that the glob in
                                        `path` matches. A directory as `path` does
                                        so without this field.
                                      type: boolean
                                    name:
                                      description: 'The file name in the lab, and
                                        what a variant replaces. Default: from the
                                        source.'
                                      maxLength: 200
                                      pattern: ^[^./\\:*?"<>|\r\n][^/\\:*?"<>|\r\n]*$
                                      type: string
                                    optional:
                                      description: Skips a jar that is client-only,
                                        or whose mod id another entry or the modpack
                                        provides.
                                      type: boolean
                                    path:
                                      description: A local path, which `labfleet apply`
                                        uploads. It may be a glob with one match.
                                      maxLength: 4096
                                      minLength: 1
                                      type: string
                                    refresh:
                                      description: A new value fetches this one again.
                                      x-kubernetes-int-or-string: true
                                    secretRef:
                                      description: The `Authorization` header for
                                        `url`; a lone token is sent as a bearer token.
                                        Without a cluster, it is read from the environment
                                        variable that `key` names.
                                      properties:
                                        key:
                                          description: The key in that object.
                                          maxLength: 253
                                          minLength: 1
                                          type: string
                                        name:
                                          description: The name of the object, in
                                            the same namespace.
                                          maxLength: 253
                                          minLength: 1
                                          type: string
                                      required:
                                      - name
                                      - key
                                      type: object
                                    sha256:
                                      description: Pins the content. Alone, it names
                                        a file that `labfleet push` uploaded.
                                      maxLength: 71
                                      pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                                      type: string
                                    url:
                                      description: A file to download.
                                      maxLength: 2048
                                      pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                                      type: string
                                    version:
                                      description: 'Its version number or id. Default:
                                        the newest release for this game.'
                                      maxLength: 128
                                      minLength: 1
                                      type: string
                                  type: object
                                  x-kubernetes-validations:
                                  - message: 'set at most one of: modrinth, url, configMap,
                                      path'
                                    rule: '(has(self.modrinth) ? 1 : 0) + (has(self.url)
                                      ? 1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.path)
                                      ? 1 : 0) <= 1'
                                  - message: 'set at least one of: modrinth, url,
                                      configMap, path, sha256'
                                    rule: '(has(self.modrinth) ? 1 : 0) + (has(self.url)
                                      ? 1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.path)
                                      ? 1 : 0) + (has(self.sha256) ? 1 : 0) >= 1'
                                  - message: version is valid only with modrinth
                                    rule: '!has(self.version) || (has(self.modrinth)
                                      ? 1 : 0) >= 1'
                                  - message: secretRef is valid only with url
                                    rule: '!has(self.secretRef) || (has(self.url)
                                      ? 1 : 0) >= 1'
                                  - message: 'a cluster cannot read path: use `labfleet
                                      apply`, or url, configMap, or the sha256 that
                                      `labfleet push` prints'
                                    rule: '!has(self.path)'
                                maxItems: 1000
                                type: array
                              properties:
                                additionalProperties:
                                  x-kubernetes-preserve-unknown-fields: true
                                description: Entries of `server.properties`.
                                type: object
                              refresh:
                                description: A new value resolves mutable sources
                                  again.
                                x-kubernetes-int-or-string: true
                              requiredMods:
                                description: Mod ids or jar names without which the
                                  lab does not start.
                                items:
                                  maxLength: 200
                                  minLength: 1
                                  type: string
                                maxItems: 1000
                                type: array
                              resources:
                                description: For the server container, on Kubernetes.
                                properties:
                                  limits:
                                    additionalProperties:
                                      x-kubernetes-int-or-string: true
                                    description: As on a container. A memory limit
                                      must exceed the heap size.
                                    type: object
                                  requests:
                                    additionalProperties:
                                      x-kubernetes-int-or-string: true
                                    description: As on a container.
                                    type: object
                                type: object
                              restart:
                                description: A new value starts a new run, also of
                                  a lab that failed or expired.
                                x-kubernetes-int-or-string: true
                              scheduling:
                                description: Where the Pod runs, on Kubernetes.
                                properties:
                                  affinity:
                                    description: As on a Pod.
                                    properties: {}
                                    x-kubernetes-preserve-unknown-fields: true
                                  annotations:
                                    additionalProperties:
                                      type: string
                                    description: Added to the Pod.
                                    type: object
                                  imagePullSecrets:
                                    description: As on a Pod.
                                    items:
                                      properties:
                                        name:
                                          type: string
                                      required:
                                      - name
                                      type: object
                                    maxItems: 16
                                    type: array
                                  labels:
                                    additionalProperties:
                                      type: string
                                    description: Added to the Pod.
                                    type: object
                                  nodeSelector:
                                    additionalProperties:
                                      type: string
                                    description: As on a Pod.
                                    type: object
                                  priorityClassName:
                                    description: As on a Pod.
                                    type: string
                                  runtimeClassName:
                                    description: As on a Pod. Selects a sandbox such
                                      as gVisor.
                                    type: string
                                  tolerations:
                                    description: As on a Pod.
                                    items:
                                      properties: {}
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    maxItems: 64
                                    type: array
                                type: object
                              serverDir:
                                description: 'The directory in which a server-vantage
                                  mod writes `port.txt`. Default: `mc-agent-server`.'
                                maxLength: 1024
                                minLength: 1
                                type: string
                              sidecars:
                                description: More containers in the Pod, such as a
                                  bridge. They can read the server directory. Kubernetes
                                  only.
                                items:
                                  properties:
                                    args:
                                      description: As on a Pod.
                                      items:
                                        type: string
                                      type: array
                                    command:
                                      description: As on a Pod.
                                      items:
                                        type: string
                                      type: array
                                    env:
                                      description: Environment variables with literal
                                        values.
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                    image:
                                      description: Its image.
                                      minLength: 1
                                      type: string
                                    name:
                                      description: The name of the container.
                                      maxLength: 63
                                      pattern: ^[a-z0-9]([a-z0-9-]*[a-z0-9])?$
                                      type: string
                                    resources:
                                      description: As on a Pod.
                                      properties: {}
                                      x-kubernetes-preserve-unknown-fields: true
                                  required:
                                  - name
                                  - image
                                  type: object
                                maxItems: 8
                                type: array
                              storage:
                                description: Keep the world on a volume of its own,
                                  and do not archive it after each run. For large
                                  worlds.
                                properties:
                                  size:
                                    description: The size of the claim, such as `20Gi`.
                                    maxLength: 32
                                    minLength: 1
                                    type: string
                                  storageClassName:
                                    description: As on a PersistentVolumeClaim.
                                    type: string
                                required:
                                - size
                                type: object
                              ttl:
                                description: How long after a start the lab is Stopped,
                                  with reason `Expired`.
                                maxLength: 24
                                pattern: ^([0-9]{1,5}[dhms]){1,4}$
                                type: string
                              world:
                                description: The world of the first run. Changing
                                  it starts a new world, and `status.replacedWorld`
                                  names the old one.
                                properties:
                                  configMap:
                                    description: A file in a ConfigMap, of 1 MiB at
                                      most.
                                    properties:
                                      key:
                                        description: The key in that object.
                                        maxLength: 253
                                        minLength: 1
                                        type: string
                                      name:
                                        description: The name of the object, in the
                                          same namespace.
                                        maxLength: 253
                                        minLength: 1
                                        type: string
                                    required:
                                    - name
                                    - key
                                    type: object
                                  path:
                                    description: A local path, which `labfleet apply`
                                      uploads. It may be a glob with one match.
                                    maxLength: 4096
                                    minLength: 1
                                    type: string
                                  preset:
                                    description: 'A new world of this type. Default:
                                      `void`.'
                                    enum:
                                    - void
                                    - flat
                                    - normal
                                    type: string
                                  secretRef:
                                    description: The `Authorization` header for `url`;
                                      a lone token is sent as a bearer token. Without
                                      a cluster, it is read from the environment variable
                                      that `key` names.
                                    properties:
                                      key:
                                        description: The key in that object.
                                        maxLength: 253
                                        minLength: 1
                                        type: string
                                      name:
                                        description: The name of the object, in the
                                          same namespace.
                                        maxLength: 253
                                        minLength: 1
                                        type: string
                                    required:
                                    - name
                                    - key
                                    type: object
                                  seed:
                                    description: The seed of a new world.
                                    maxLength: 64
                                    x-kubernetes-int-or-string: true
                                    x-kubernetes-validations:
                                    - message: the seed is not a safe integer. Put
                                        it in quotes, or it loses precision
                                      rule: type(self) == string || (self <= 9007199254740991
                                        && self >= -9007199254740991)
                                  sha256:
                                    description: Pins the content. Alone, it names
                                      a file that `labfleet push` uploaded.
                                    maxLength: 71
                                    pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                                    type: string
                                  snapshot:
                                    description: 'A world that `labfleet snapshot`
                                      saved: `NAME`, or `NAME@N` for its version N.'
                                    maxLength: 74
                                    pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*(@[1-9][0-9]*)?$
                                    type: string
                                  url:
                                    description: A file to download.
                                    maxLength: 2048
                                    pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                                    type: string
                                type: object
                                x-kubernetes-validations:
                                - message: 'set at most one of: preset, snapshot,
                                    url, configMap, path'
                                  rule: '(has(self.preset) ? 1 : 0) + (has(self.snapshot)
                                    ? 1 : 0) + (has(self.url) ? 1 : 0) + (has(self.configMap)
                                    ? 1 : 0) + (has(self.path) ? 1 : 0) <= 1'
                                - message: 'set at most one of: preset, sha256'
                                  rule: '(has(self.preset) ? 1 : 0) + (has(self.sha256)
                                    ? 1 : 0) <= 1'
                                - message: 'set at most one of: seed, snapshot, url,
                                    configMap, path'
                                  rule: '(has(self.seed) ? 1 : 0) + (has(self.snapshot)
                                    ? 1 : 0) + (has(self.url) ? 1 : 0) + (has(self.configMap)
                                    ? 1 : 0) + (has(self.path) ? 1 : 0) <= 1'
                                - message: secretRef is valid only with url
                                  rule: '!has(self.secretRef) || (has(self.url) ?
                                    1 : 0) >= 1'
                                - message: 'a cluster cannot read path: use `labfleet
                                    apply`, or url, configMap, or the sha256 that
                                    `labfleet push` prints'
                                  rule: '!has(self.path)'
                            type: object
                        required:
                        - name
                        type: object
                      maxItems: 8
                      minItems: 1
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: with options, name must be minecraft, loader, memory,
                      frozen, world.preset, world.seed, world.snapshot, properties.KEY
                      or files.NAME. Use values for other fields
                    rule: has(self.values) || self.name.matches('^(minecraft|loader|memory|frozen|world[.](preset|seed|snapshot)|(properties|files)[.].+)$')
                maxItems: 4
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              replicas:
                default: 0
                description: How many unclaimed labs of each variant are kept ready.
                  With 0, the default, labs are created when claimed.
                maximum: 2000
                minimum: 0
                type: integer
              template:
                description: The template for every lab.
                properties:
                  spec:
                    description: A Lab spec.
                    properties:
                      acceptEula:
                        description: Your acceptance of the Minecraft EULA. It is
                          never a default.
                        type: boolean
                        x-kubernetes-validations:
                        - message: a server runs only if you accept https://aka.ms/MinecraftEULA
                          rule: self
                      auditDir:
                        description: 'The directory of audit files that mods write,
                          relative to the server directory. Default: `audit`.'
                        maxLength: 1024
                        minLength: 1
                        type: string
                      config:
                        description: A directory or a zip whose files are copied to
                          `config/`.
                        properties:
                          configMap:
                            description: A file in a ConfigMap, of 1 MiB at most.
                            properties:
                              key:
                                description: The key in that object.
                                maxLength: 253
                                minLength: 1
                                type: string
                              name:
                                description: The name of the object, in the same namespace.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - name
                            - key
                            type: object
                          path:
                            description: A local path, which `labfleet apply` uploads.
                              It may be a glob with one match.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          secretRef:
                            description: The `Authorization` header for `url`; a lone
                              token is sent as a bearer token. Without a cluster,
                              it is read from the environment variable that `key`
                              names.
                            properties:
                              key:
                                description: The key in that object.
                                maxLength: 253
                                minLength: 1
                                type: string
                              name:
                                description: The name of the object, in the same namespace.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - name
                            - key
                            type: object
                          sha256:
                            description: Pins the content. Alone, it names a file
                              that `labfleet push` uploaded.
                            maxLength: 71
                            pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                            type: string
                          url:
                            description: A file to download.
                            maxLength: 2048
                            pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: 'set at most one of: url, configMap, path'
                          rule: '(has(self.url) ? 1 : 0) + (has(self.configMap) ?
                            1 : 0) + (has(self.path) ? 1 : 0) <= 1'
                        - message: 'set at least one of: url, configMap, path, sha256'
                          rule: '(has(self.url) ? 1 : 0) + (has(self.configMap) ?
                            1 : 0) + (has(self.path) ? 1 : 0) + (has(self.sha256)
                            ? 1 : 0) >= 1'
                        - message: secretRef is valid only with url
                          rule: '!has(self.secretRef) || (has(self.url) ? 1 : 0) >=
                            1'
                        - message: 'a cluster cannot read path: use `labfleet apply`,
                            or url, configMap, or the sha256 that `labfleet push`
                            prints'
                          rule: '!has(self.path)'
                      datapacks:
                        description: 'The data packs: zips, directories as `path`,
                          or `files`. A later pack overrides an earlier one.'
                        items:
                          properties:
                            configMap:
                              description: A file in a ConfigMap, of 1 MiB at most.
                              properties:
                                key:
                                  description: The key in that object.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                                name:
                                  description: The name of the object, in the same
                                    namespace.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              - key
                              type: object
                            files:
                              additionalProperties:
                                maxLength: 262144
                                type: string
                              description: The files of an inline pack, by path. A
                                `pack.mcmeta` is added if there is none.
                              type: object
                            modrinth:
                              description: A Modrinth project, by slug or id.
                              maxLength: 64
                              pattern: ^[A-Za-z0-9_-][A-Za-z0-9._+-]*$
                              type: string
                            name:
                              description: 'The file name in the lab, and what a variant
                                replaces. Default: from the source.'
                              maxLength: 200
                              pattern: ^[^./\\:*?"<>|\r\n][^/\\:*?"<>|\r\n]*$
                              type: string
                            path:
                              description: A local path, which `labfleet apply` uploads.
                                It may be a glob with one match.
                              maxLength: 4096
                              minLength: 1
                              type: string
                            refresh:
                              description: A new value fetches this one again.
                              x-kubernetes-int-or-string: true
                            secretRef:
                              description: The `Authorization` header for `url`; a
                                lone token is sent as a bearer token. Without a cluster,
                                it is read from the environment variable that `key`
                                names.
                              properties:
                                key:
                                  description: The key in that object.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                                name:
                                  description: The name of the object, in the same
                                    namespace.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              - key
                              type: object
                            sha256:
                              description: Pins the content. Alone, it names a file
                                that `labfleet push` uploaded.
                              maxLength: 71
                              pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                              type: string
                            url:
                              description: A file to download.
                              maxLength: 2048
                              pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                              type: string
                            version:
                              description: 'Its version number or id. Default: the
                                newest release for this game.'
                              maxLength: 128
                              minLength: 1
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: 'set at most one of: modrinth, url, configMap,
                              path, files'
                            rule: '(has(self.modrinth) ? 1 : 0) + (has(self.url) ?
                              1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.path)
                              ? 1 : 0) + (has(self.files) ? 1 : 0) <= 1'
                          - message: 'set at least one of: modrinth, url, configMap,
                              path, files, sha256'
                            rule: '(has(self.modrinth) ? 1 : 0) + (has(self.url) ?
                              1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.path)
                              ? 1 : 0) + (has(self.files) ? 1 : 0) + (has(self.sha256)
                              ? 1 : 0) >= 1'
                          - message: version is valid only with modrinth
                            rule: '!has(self.version) || (has(self.modrinth) ? 1 :
                              0) >= 1'
                          - message: secretRef is valid only with url
                            rule: '!has(self.secretRef) || (has(self.url) ? 1 : 0)
                              >= 1'
                          - message: 'a cluster cannot read path: use `labfleet apply`,
                              or url, configMap, or the sha256 that `labfleet push`
                              prints'
                            rule: '!has(self.path)'
                          - message: files is valid only with name
                            rule: '!has(self.files) || (has(self.name) ? 1 : 0) >=
                              1'
                        maxItems: 200
                        type: array
                      debug:
                        description: 'Accepts a Java debugger through `labfleet forward
                          LAB debug`, and disables `max-tick-time`. Default: `false`.'
                        type: boolean
                      dependencies:
                        description: 'With `required`, adds the required dependencies
                          of each `modrinth` mod, recursively. Default: `none`.'
                        enum:
                        - none
                        - required
                        type: string
                      expose:
                        description: '`HostPort` opens the game and RCON ports on
                          the node. Default: `Cluster`.'
                        enum:
                        - Cluster
                        - HostPort
                        type: string
                      files:
                        additionalProperties:
                          maxLength: 262144
                          type: string
                        description: Small text files, by path under `config/`.
                        type: object
                      frozen:
                        description: 'Freeze ticks before Ready. Default: `false`,
                          and `true` in a fleet.'
                        type: boolean
                      jvmArgs:
                        description: More arguments for the JVM.
                        items:
                          maxLength: 4096
                          minLength: 1
                          type: string
                        maxItems: 200
                        type: array
                      loader:
                        description: 'The Fabric Loader version. Default: that of
                          `modpack`, or the stable one.'
                        maxLength: 32
                        pattern: ^[0-9][0-9A-Za-z.+-]*$
                        type: string
                      memory:
                        description: 'The heap. The container''s limit adds headroom.
                          Default: `2Gi`.'
                        maxLength: 16
                        pattern: ^[0-9]{1,7}([.][0-9]{1,3})?(Mi|Gi|M|G|m|g)$
                        type: string
                      minecraft:
                        description: 'The game version, in quotes. Default: that of
                          `modpack`, or `"26.2"`.'
                        maxLength: 32
                        pattern: ^(2[6-9]|[3-9][0-9])[.][0-9][0-9A-Za-z.-]*$
                        type: string
                      modpack:
                        description: A Modrinth modpack (`.mrpack`). The other fields
                          of the spec take precedence over its content.
                        properties:
                          configMap:
                            description: A file in a ConfigMap, of 1 MiB at most.
                            properties:
                              key:
                                description: The key in that object.
                                maxLength: 253
                                minLength: 1
                                type: string
                              name:
                                description: The name of the object, in the same namespace.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - name
                            - key
                            type: object
                          exclude:
                            description: Mod ids, file names, paths or globs that
                              are not installed.
                            items:
                              maxLength: 200
                              minLength: 1
                              type: string
                            maxItems: 200
                            type: array
                          include:
                            description: Mod ids, file names, paths or globs that
                              are installed even if `exclude` or the pack rules them
                              out.
                            items:
                              maxLength: 200
                              minLength: 1
                              type: string
                            maxItems: 200
                            type: array
                          modrinth:
                            description: A Modrinth project, by slug or id.
                            maxLength: 64
                            pattern: ^[A-Za-z0-9_-][A-Za-z0-9._+-]*$
                            type: string
                          path:
                            description: A local path, which `labfleet apply` uploads.
                              It may be a glob with one match.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          secretRef:
                            description: The `Authorization` header for `url`; a lone
                              token is sent as a bearer token. Without a cluster,
                              it is read from the environment variable that `key`
                              names.
                            properties:
                              key:
                                description: The key in that object.
                                maxLength: 253
                                minLength: 1
                                type: string
                              name:
                                description: The name of the object, in the same namespace.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - name
                            - key
                            type: object
                          sha256:
                            description: Pins the content. Alone, it names a file
                              that `labfleet push` uploaded.
                            maxLength: 71
                            pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                            type: string
                          url:
                            description: A file to download.
                            maxLength: 2048
                            pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                            type: string
                          version:
                            description: 'Its version number or id. Default: the newest
                              release for this game.'
                            maxLength: 128
                            minLength: 1
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: 'set at most one of: modrinth, url, configMap,
                            path'
                          rule: '(has(self.modrinth) ? 1 : 0) + (has(self.url) ? 1
                            : 0) + (has(self.configMap) ? 1 : 0) + (has(self.path)
                            ? 1 : 0) <= 1'
                        - message: version is valid only with modrinth
                          rule: '!has(self.version) || (has(self.modrinth) ? 1 : 0)
                            >= 1'
                        - message: secretRef is valid only with url
                          rule: '!has(self.secretRef) || (has(self.url) ? 1 : 0) >=
                            1'
                        - message: 'a cluster cannot read path: use `labfleet apply`,
                            or url, configMap, or the sha256 that `labfleet push`
                            prints'
                          rule: '!has(self.path)'
                      mods:
                        description: The mods.
                        items:
                          properties:
                            configMap:
                              description: A file in a ConfigMap, of 1 MiB at most.
                              properties:
                                key:
                                  description: The key in that object.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                                name:
                                  description: The name of the object, in the same
                                    namespace.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              - key
                              type: object
                            modrinth:
                              description: A Modrinth project, by slug or id.
                              maxLength: 64
                              pattern: ^[A-Za-z0-9_-][A-Za-z0-9._+-]*$
                              type: string
                            multiple:
                              description: Takes every jar that the glob in `path`
                                matches. A directory as `path` does so without this
                                field.
                              type: boolean
                            name:
                              description: 'The file name in the lab, and what a variant
                                replaces. Default: from the source.'
                              maxLength: 200
                              pattern: ^[^./\\:*?"<>|\r\n][^/\\:*?"<>|\r\n]*$
                              type: string
                            optional:
                              description: Skips a jar that is client-only, or whose
                                mod id another entry or the modpack provides.
                              type: boolean
                            path:
                              description: A local path, which `labfleet apply` uploads.
                                It may be a glob with one match.
                              maxLength: 4096
                              minLength: 1
                              type: string
                            refresh:
                              description: A new value fetches this one again.
                              x-kubernetes-int-or-string: true
                            secretRef:
                              description: The `Authorization` header for `url`; a
                                lone token is sent as a bearer token. Without a cluster,
                                it is read from the environment variable that `key`
                                names.
                              properties:
                                key:
                                  description: The key in that object.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                                name:
                                  description: The name of the object, in the same
                                    namespace.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              - key
                              type: object
                            sha256:
                              description: Pins the content. Alone, it names a file
                                that `labfleet push` uploaded.
                              maxLength: 71
                              pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                              type: string
                            url:
                              description: A file to download.
                              maxLength: 2048
                              pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                              type: string
                            version:
                              description: 'Its version number or id. Default: the
                                newest release for this game.'
                              maxLength: 128
                              minLength: 1
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: 'set at most one of: modrinth, url, configMap,
                              path'
                            rule: '(has(self.modrinth) ? 1 : 0) + (has(self.url) ?
                              1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.path)
                              ? 1 : 0) <= 1'
                          - message: 'set at least one of: modrinth, url, configMap,
                              path, sha256'
                            rule: '(has(self.modrinth) ? 1 : 0) + (has(self.url) ?
                              1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.path)
                              ? 1 : 0) + (has(self.sha256) ? 1 : 0) >= 1'
                          - message: version is valid only with modrinth
                            rule: '!has(self.version) || (has(self.modrinth) ? 1 :
                              0) >= 1'
                          - message: secretRef is valid only with url
                            rule: '!has(self.secretRef) || (has(self.url) ? 1 : 0)
                              >= 1'
                          - message: 'a cluster cannot read path: use `labfleet apply`,
                              or url, configMap, or the sha256 that `labfleet push`
                              prints'
                            rule: '!has(self.path)'
                        maxItems: 1000
                        type: array
                      properties:
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                        description: Entries of `server.properties`.
                        type: object
                      refresh:
                        description: A new value resolves mutable sources again.
                        x-kubernetes-int-or-string: true
                      requiredMods:
                        description: Mod ids or jar names without which the lab does
                          not start.
                        items:
                          maxLength: 200
                          minLength: 1
                          type: string
                        maxItems: 1000
                        type: array
                      resources:
                        description: For the server container, on Kubernetes.
                        properties:
                          limits:
                            additionalProperties:
                              x-kubernetes-int-or-string: true
                            description: As on a container. A memory limit must exceed
                              the heap size.
                            type: object
                          requests:
                            additionalProperties:
                              x-kubernetes-int-or-string: true
                            description: As on a container.
                            type: object
                        type: object
                      restart:
                        description: A new value starts a new run, also of a lab that
                          failed or expired.
                        x-kubernetes-int-or-string: true
                      scheduling:
                        description: Where the Pod runs, on Kubernetes.
                        properties:
                          affinity:
                            description: As on a Pod.
                            properties: {}
                            x-kubernetes-preserve-unknown-fields: true
                          annotations:
                            additionalProperties:
                              type: string
                            description: Added to the Pod.
                            type: object
                          imagePullSecrets:
                            description: As on a Pod.
                            items:
                              properties:
                                name:
                                  type: string
                              required:
                              - name
                              type: object
                            maxItems: 16
                            type: array
                          labels:
                            additionalProperties:
                              type: string
                            description: Added to the Pod.
                            type: object
                          nodeSelector:
                            additionalProperties:
                              type: string
                            description: As on a Pod.
                            type: object
                          priorityClassName:
                            description: As on a Pod.
                            type: string
                          runtimeClassName:
                            description: As on a Pod. Selects a sandbox such as gVisor.
                            type: string
                          tolerations:
                            description: As on a Pod.
                            items:
                              properties: {}
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            maxItems: 64
                            type: array
                        type: object
                      serverDir:
                        description: 'The directory in which a server-vantage mod
                          writes `port.txt`. Default: `mc-agent-server`.'
                        maxLength: 1024
                        minLength: 1
                        type: string
                      sidecars:
                        description: More containers in the Pod, such as a bridge.
                          They can read the server directory. Kubernetes only.
                        items:
                          properties:
                            args:
                              description: As on a Pod.
                              items:
                                type: string
                              type: array
                            command:
                              description: As on a Pod.
                              items:
                                type: string
                              type: array
                            env:
                              description: Environment variables with literal values.
                              items:
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                required:
                                - name
                                - value
                                type: object
                              type: array
                            image:
                              description: Its image.
                              minLength: 1
                              type: string
                            name:
                              description: The name of the container.
                              maxLength: 63
                              pattern: ^[a-z0-9]([a-z0-9-]*[a-z0-9])?$
                              type: string
                            resources:
                              description: As on a Pod.
                              properties: {}
                              x-kubernetes-preserve-unknown-fields: true
                          required:
                          - name
                          - image
                          type: object
                        maxItems: 8
                        type: array
                      storage:
                        description: Keep the world on a volume of its own, and do
                          not archive it after each run. For large worlds.
                        properties:
                          size:
                            description: The size of the claim, such as `20Gi`.
                            maxLength: 32
                            minLength: 1
                            type: string
                          storageClassName:
                            description: As on a PersistentVolumeClaim.
                            type: string
                        required:
                        - size
                        type: object
                      ttl:
                        description: How long after a start the lab is Stopped, with
                          reason `Expired`.
                        maxLength: 24
                        pattern: ^([0-9]{1,5}[dhms]){1,4}$
                        type: string
                      world:
                        description: The world of the first run. Changing it starts
                          a new world, and `status.replacedWorld` names the old one.
                        properties:
                          configMap:
                            description: A file in a ConfigMap, of 1 MiB at most.
                            properties:
                              key:
                                description: The key in that object.
                                maxLength: 253
                                minLength: 1
                                type: string
                              name:
                                description: The name of the object, in the same namespace.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - name
                            - key
                            type: object
                          path:
                            description: A local path, which `labfleet apply` uploads.
                              It may be a glob with one match.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          preset:
                            description: 'A new world of this type. Default: `void`.'
                            enum:
                            - void
                            - flat
                            - normal
                            type: string
                          secretRef:
                            description: The `Authorization` header for `url`; a lone
                              token is sent as a bearer token. Without a cluster,
                              it is read from the environment variable that `key`
                              names.
                            properties:
                              key:
                                description: The key in that object.
                                maxLength: 253
                                minLength: 1
                                type: string
                              name:
                                description: The name of the object, in the same namespace.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - name
                            - key
                            type: object
                          seed:
                            description: The seed of a new world.
                            maxLength: 64
                            x-kubernetes-int-or-string: true
                            x-kubernetes-validations:
                            - message: the seed is not a safe integer. Put it in quotes,
                                or it loses precision
                              rule: type(self) == string || (self <= 9007199254740991
                                && self >= -9007199254740991)
                          sha256:
                            description: Pins the content. Alone, it names a file
                              that `labfleet push` uploaded.
                            maxLength: 71
                            pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                            type: string
                          snapshot:
                            description: 'A world that `labfleet snapshot` saved:
                              `NAME`, or `NAME@N` for its version N.'
                            maxLength: 74
                            pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*(@[1-9][0-9]*)?$
                            type: string
                          url:
                            description: A file to download.
                            maxLength: 2048
                            pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: 'set at most one of: preset, snapshot, url, configMap,
                            path'
                          rule: '(has(self.preset) ? 1 : 0) + (has(self.snapshot)
                            ? 1 : 0) + (has(self.url) ? 1 : 0) + (has(self.configMap)
                            ? 1 : 0) + (has(self.path) ? 1 : 0) <= 1'
                        - message: 'set at most one of: preset, sha256'
                          rule: '(has(self.preset) ? 1 : 0) + (has(self.sha256) ?
                            1 : 0) <= 1'
                        - message: 'set at most one of: seed, snapshot, url, configMap,
                            path'
                          rule: '(has(self.seed) ? 1 : 0) + (has(self.snapshot) ?
                            1 : 0) + (has(self.url) ? 1 : 0) + (has(self.configMap)
                            ? 1 : 0) + (has(self.path) ? 1 : 0) <= 1'
                        - message: secretRef is valid only with url
                          rule: '!has(self.secretRef) || (has(self.url) ? 1 : 0) >=
                            1'
                        - message: 'a cluster cannot read path: use `labfleet apply`,
                            or url, configMap, or the sha256 that `labfleet push`
                            prints'
                          rule: '!has(self.path)'
                    required:
                    - acceptEula
                    type: object
                required:
                - spec
                type: object
              variants:
                description: Named overrides of the template.
                items:
                  properties:
                    name:
                      description: The name that claims and verdicts use.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?$
                      type: string
                    spec:
                      description: Overrides of the template. Maps merge, mods and
                        data packs merge by name, and the rest is replaced.
                      properties:
                        acceptEula:
                          description: Your acceptance of the Minecraft EULA. It is
                            never a default.
                          type: boolean
                          x-kubernetes-validations:
                          - message: a server runs only if you accept https://aka.ms/MinecraftEULA
                            rule: self
                        auditDir:
                          description: 'The directory of audit files that mods write,
                            relative to the server directory. Default: `audit`.'
                          maxLength: 1024
                          minLength: 1
                          type: string
                        config:
                          description: A directory or a zip whose files are copied
                            to `config/`.
                          properties:
                            configMap:
                              description: A file in a ConfigMap, of 1 MiB at most.
                              properties:
                                key:
                                  description: The key in that object.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                                name:
                                  description: The name of the object, in the same
                                    namespace.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              - key
                              type: object
                            path:
                              description: A local path, which `labfleet apply` uploads.
                                It may be a glob with one match.
                              maxLength: 4096
                              minLength: 1
                              type: string
                            secretRef:
                              description: The `Authorization` header for `url`; a
                                lone token is sent as a bearer token. Without a cluster,
                                it is read from the environment variable that `key`
                                names.
                              properties:
                                key:
                                  description: The key in that object.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                                name:
                                  description: The name of the object, in the same
                                    namespace.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              - key
                              type: object
                            sha256:
                              description: Pins the content. Alone, it names a file
                                that `labfleet push` uploaded.
                              maxLength: 71
                              pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                              type: string
                            url:
                              description: A file to download.
                              maxLength: 2048
                              pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: 'set at most one of: url, configMap, path'
                            rule: '(has(self.url) ? 1 : 0) + (has(self.configMap)
                              ? 1 : 0) + (has(self.path) ? 1 : 0) <= 1'
                          - message: 'set at least one of: url, configMap, path, sha256'
                            rule: '(has(self.url) ? 1 : 0) + (has(self.configMap)
                              ? 1 : 0) + (has(self.path) ? 1 : 0) + (has(self.sha256)
                              ? 1 : 0) >= 1'
                          - message: secretRef is valid only with url
                            rule: '!has(self.secretRef) || (has(self.url) ? 1 : 0)
                              >= 1'
                          - message: 'a cluster cannot read path: use `labfleet apply`,
                              or url, configMap, or the sha256 that `labfleet push`
                              prints'
                            rule: '!has(self.path)'
                        datapacks:
                          description: 'The data packs: zips, directories as `path`,
                            or `files`. A later pack overrides an earlier one.'
                          items:
                            properties:
                              configMap:
                                description: A file in a ConfigMap, of 1 MiB at most.
                                properties:
                                  key:
                                    description: The key in that object.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                  name:
                                    description: The name of the object, in the same
                                      namespace.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                required:
                                - name
                                - key
                                type: object
                              files:
                                additionalProperties:
                                  maxLength: 262144
                                  type: string
                                description: The files of an inline pack, by path.
                                  A `pack.mcmeta` is added if there is none.
                                type: object
                              modrinth:
                                description: A Modrinth project, by slug or id.
                                maxLength: 64
                                pattern: ^[A-Za-z0-9_-][A-Za-z0-9._+-]*$
                                type: string
                              name:
                                description: 'The file name in the lab, and what a
                                  variant replaces. Default: from the source.'
                                maxLength: 200
                                pattern: ^[^./\\:*?"<>|\r\n][^/\\:*?"<>|\r\n]*$
                                type: string
                              path:
                                description: A local path, which `labfleet apply`
                                  uploads. It may be a glob with one match.
                                maxLength: 4096
                                minLength: 1
                                type: string
                              refresh:
                                description: A new value fetches this one again.
                                x-kubernetes-int-or-string: true
                              secretRef:
                                description: The `Authorization` header for `url`;
                                  a lone token is sent as a bearer token. Without
                                  a cluster, it is read from the environment variable
                                  that `key` names.
                                properties:
                                  key:
                                    description: The key in that object.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                  name:
                                    description: The name of the object, in the same
                                      namespace.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                required:
                                - name
                                - key
                                type: object
                              sha256:
                                description: Pins the content. Alone, it names a file
                                  that `labfleet push` uploaded.
                                maxLength: 71
                                pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                                type: string
                              url:
                                description: A file to download.
                                maxLength: 2048
                                pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                                type: string
                              version:
                                description: 'Its version number or id. Default: the
                                  newest release for this game.'
                                maxLength: 128
                                minLength: 1
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: 'set at most one of: modrinth, url, configMap,
                                path, files'
                              rule: '(has(self.modrinth) ? 1 : 0) + (has(self.url)
                                ? 1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.path)
                                ? 1 : 0) + (has(self.files) ? 1 : 0) <= 1'
                            - message: 'set at least one of: modrinth, url, configMap,
                                path, files, sha256'
                              rule: '(has(self.modrinth) ? 1 : 0) + (has(self.url)
                                ? 1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.path)
                                ? 1 : 0) + (has(self.files) ? 1 : 0) + (has(self.sha256)
                                ? 1 : 0) >= 1'
                            - message: version is valid only with modrinth
                              rule: '!has(self.version) || (has(self.modrinth) ? 1
                                : 0) >= 1'
                            - message: secretRef is valid only with url
                              rule: '!has(self.secretRef) || (has(self.url) ? 1 :
                                0) >= 1'
                            - message: 'a cluster cannot read path: use `labfleet
                                apply`, or url, configMap, or the sha256 that `labfleet
                                push` prints'
                              rule: '!has(self.path)'
                            - message: files is valid only with name
                              rule: '!has(self.files) || (has(self.name) ? 1 : 0)
                                >= 1'
                          maxItems: 200
                          type: array
                        debug:
                          description: 'Accepts a Java debugger through `labfleet
                            forward LAB debug`, and disables `max-tick-time`. Default:
                            `false`.'
                          type: boolean
                        dependencies:
                          description: 'With `required`, adds the required dependencies
                            of each `modrinth` mod, recursively. Default: `none`.'
                          enum:
                          - none
                          - required
                          type: string
                        expose:
                          description: '`HostPort` opens the game and RCON ports on
                            the node. Default: `Cluster`.'
                          enum:
                          - Cluster
                          - HostPort
                          type: string
                        files:
                          additionalProperties:
                            maxLength: 262144
                            type: string
                          description: Small text files, by path under `config/`.
                          type: object
                        frozen:
                          description: 'Freeze ticks before Ready. Default: `false`,
                            and `true` in a fleet.'
                          type: boolean
                        jvmArgs:
                          description: More arguments for the JVM.
                          items:
                            maxLength: 4096
                            minLength: 1
                            type: string
                          maxItems: 200
                          type: array
                        loader:
                          description: 'The Fabric Loader version. Default: that of
                            `modpack`, or the stable one.'
                          maxLength: 32
                          pattern: ^[0-9][0-9A-Za-z.+-]*$
                          type: string
                        memory:
                          description: 'The heap. The container''s limit adds headroom.
                            Default: `2Gi`.'
                          maxLength: 16
                          pattern: ^[0-9]{1,7}([.][0-9]{1,3})?(Mi|Gi|M|G|m|g)$
                          type: string
                        minecraft:
                          description: 'The game version, in quotes. Default: that
                            of `modpack`, or `"26.2"`.'
                          maxLength: 32
                          pattern: ^(2[6-9]|[3-9][0-9])[.][0-9][0-9A-Za-z.-]*$
                          type: string
                        modpack:
                          description: A Modrinth modpack (`.mrpack`). The other fields
                            of the spec take precedence over its content.
                          properties:
                            configMap:
                              description: A file in a ConfigMap, of 1 MiB at most.
                              properties:
                                key:
                                  description: The key in that object.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                                name:
                                  description: The name of the object, in the same
                                    namespace.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              - key
                              type: object
                            exclude:
                              description: Mod ids, file names, paths or globs that
                                are not installed.
                              items:
                                maxLength: 200
                                minLength: 1
                                type: string
                              maxItems: 200
                              type: array
                            include:
                              description: Mod ids, file names, paths or globs that
                                are installed even if `exclude` or the pack rules
                                them out.
                              items:
                                maxLength: 200
                                minLength: 1
                                type: string
                              maxItems: 200
                              type: array
                            modrinth:
                              description: A Modrinth project, by slug or id.
                              maxLength: 64
                              pattern: ^[A-Za-z0-9_-][A-Za-z0-9._+-]*$
                              type: string
                            path:
                              description: A local path, which `labfleet apply` uploads.
                                It may be a glob with one match.
                              maxLength: 4096
                              minLength: 1
                              type: string
                            secretRef:
                              description: The `Authorization` header for `url`; a
                                lone token is sent as a bearer token. Without a cluster,
                                it is read from the environment variable that `key`
                                names.
                              properties:
                                key:
                                  description: The key in that object.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                                name:
                                  description: The name of the object, in the same
                                    namespace.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              - key
                              type: object
                            sha256:
                              description: Pins the content. Alone, it names a file
                                that `labfleet push` uploaded.
                              maxLength: 71
                              pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                              type: string
                            url:
                              description: A file to download.
                              maxLength: 2048
                              pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                              type: string
                            version:
                              description: 'Its version number or id. Default: the
                                newest release for this game.'
                              maxLength: 128
                              minLength: 1
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: 'set at most one of: modrinth, url, configMap,
                              path'
                            rule: '(has(self.modrinth) ? 1 : 0) + (has(self.url) ?
                              1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.path)
                              ? 1 : 0) <= 1'
                          - message: version is valid only with modrinth
                            rule: '!has(self.version) || (has(self.modrinth) ? 1 :
                              0) >= 1'
                          - message: secretRef is valid only with url
                            rule: '!has(self.secretRef) || (has(self.url) ? 1 : 0)
                              >= 1'
                          - message: 'a cluster cannot read path: use `labfleet apply`,
                              or url, configMap, or the sha256 that `labfleet push`
                              prints'
                            rule: '!has(self.path)'
                        mods:
                          description: The mods.
                          items:
                            properties:
                              configMap:
                                description: A file in a ConfigMap, of 1 MiB at most.
                                properties:
                                  key:
                                    description: The key in that object.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                  name:
                                    description: The name of the object, in the same
                                      namespace.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                required:
                                - name
                                - key
                                type: object
                              modrinth:
                                description: A Modrinth project, by slug or id.
                                maxLength: 64
                                pattern: ^[A-Za-z0-9_-][A-Za-z0-9._+-]*$
                                type: string
                              multiple:
                                description: Takes every jar that the glob in `path`
                                  matches. A directory as `path` does so without this
                                  field.
                                type: boolean
                              name:
                                description: 'The file name in the lab, and what a
                                  variant replaces. Default: from the source.'
                                maxLength: 200
                                pattern: ^[^./\\:*?"<>|\r\n][^/\\:*?"<>|\r\n]*$
                                type: string
                              optional:
                                description: Skips a jar that is client-only, or whose
                                  mod id another entry or the modpack provides.
                                type: boolean
                              path:
                                description: A local path, which `labfleet apply`
                                  uploads. It may be a glob with one match.
                                maxLength: 4096
                                minLength: 1
                                type: string
                              refresh:
                                description: A new value fetches this one again.
                                x-kubernetes-int-or-string: true
                              secretRef:
                                description: The `Authorization` header for `url`;
                                  a lone token is sent as a bearer token. Without
                                  a cluster, it is read from the environment variable
                                  that `key` names.
                                properties:
                                  key:
                                    description: The key in that object.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                  name:
                                    description: The name of the object, in the same
                                      namespace.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                required:
                                - name
                                - key
                                type: object
                              sha256:
                                description: Pins the content. Alone, it names a file
                                  that `labfleet push` uploaded.
                                maxLength: 71
                                pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                                type: string
                              url:
                                description: A file to download.
                                maxLength: 2048
                                pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                                type: string
                              version:
                                description: 'Its version number or id. Default: the
                                  newest release for this game.'
                                maxLength: 128
                                minLength: 1
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: 'set at most one of: modrinth, url, configMap,
                                path'
                              rule: '(has(self.modrinth) ? 1 : 0) + (has(self.url)
                                ? 1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.path)
                                ? 1 : 0) <= 1'
                            - message: 'set at least one of: modrinth, url, configMap,
                                path, sha256'
                              rule: '(has(self.modrinth) ? 1 : 0) + (has(self.url)
                                ? 1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.path)
                                ? 1 : 0) + (has(self.sha256) ? 1 : 0) >= 1'
                            - message: version is valid only with modrinth
                              rule: '!has(self.version) || (has(self.modrinth) ? 1
                                : 0) >= 1'
                            - message: secretRef is valid only with url
                              rule: '!has(self.secretRef) || (has(self.url) ? 1 :
                                0) >= 1'
                            - message: 'a cluster cannot read path: use `labfleet
                                apply`, or url, configMap, or the sha256 that `labfleet
                                push` prints'
                              rule: '!has(self.path)'
                          maxItems: 1000
                          type: array
                        properties:
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                          description: Entries of `server.properties`.
                          type: object
                        refresh:
                          description: A new value resolves mutable sources again.
                          x-kubernetes-int-or-string: true
                        requiredMods:
                          description: Mod ids or jar names without which the lab
                            does not start.
                          items:
                            maxLength: 200
                            minLength: 1
                            type: string
                          maxItems: 1000
                          type: array
                        resources:
                          description: For the server container, on Kubernetes.
                          properties:
                            limits:
                              additionalProperties:
                                x-kubernetes-int-or-string: true
                              description: As on a container. A memory limit must
                                exceed the heap size.
                              type: object
                            requests:
                              additionalProperties:
                                x-kubernetes-int-or-string: true
                              description: As on a container.
                              type: object
                          type: object
                        restart:
                          description: A new value starts a new run, also of a lab
                            that failed or expired.
                          x-kubernetes-int-or-string: true
                        scheduling:
                          description: Where the Pod runs, on Kubernetes.
                          properties:
                            affinity:
                              description: As on a Pod.
                              properties: {}
                              x-kubernetes-preserve-unknown-fields: true
                            annotations:
                              additionalProperties:
                                type: string
                              description: Added to the Pod.
                              type: object
                            imagePullSecrets:
                              description: As on a Pod.
                              items:
                                properties:
                                  name:
                                    type: string
                                required:
                                - name
                                type: object
                              maxItems: 16
                              type: array
                            labels:
                              additionalProperties:
                                type: string
                              description: Added to the Pod.
                              type: object
                            nodeSelector:
                              additionalProperties:
                                type: string
                              description: As on a Pod.
                              type: object
                            priorityClassName:
                              description: As on a Pod.
                              type: string
                            runtimeClassName:
                              description: As on a Pod. Selects a sandbox such as
                                gVisor.
                              type: string
                            tolerations:
                              description: As on a Pod.
                              items:
                                properties: {}
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              maxItems: 64
                              type: array
                          type: object
                        serverDir:
                          description: 'The directory in which a server-vantage mod
                            writes `port.txt`. Default: `mc-agent-server`.'
                          maxLength: 1024
                          minLength: 1
                          type: string
                        sidecars:
                          description: More containers in the Pod, such as a bridge.
                            They can read the server directory. Kubernetes only.
                          items:
                            properties:
                              args:
                                description: As on a Pod.
                                items:
                                  type: string
                                type: array
                              command:
                                description: As on a Pod.
                                items:
                                  type: string
                                type: array
                              env:
                                description: Environment variables with literal values.
                                items:
                                  properties:
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  required:
                                  - name
                                  - value
                                  type: object
                                type: array
                              image:
                                description: Its image.
                                minLength: 1
                                type: string
                              name:
                                description: The name of the container.
                                maxLength: 63
                                pattern: ^[a-z0-9]([a-z0-9-]*[a-z0-9])?$
                                type: string
                              resources:
                                description: As on a Pod.
                                properties: {}
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - name
                            - image
                            type: object
                          maxItems: 8
                          type: array
                        storage:
                          description: Keep the world on a volume of its own, and
                            do not archive it after each run. For large worlds.
                          properties:
                            size:
                              description: The size of the claim, such as `20Gi`.
                              maxLength: 32
                              minLength: 1
                              type: string
                            storageClassName:
                              description: As on a PersistentVolumeClaim.
                              type: string
                          required:
                          - size
                          type: object
                        ttl:
                          description: How long after a start the lab is Stopped,
                            with reason `Expired`.
                          maxLength: 24
                          pattern: ^([0-9]{1,5}[dhms]){1,4}$
                          type: string
                        world:
                          description: The world of the first run. Changing it starts
                            a new world, and `status.replacedWorld` names the old
                            one.
                          properties:
                            configMap:
                              description: A file in a ConfigMap, of 1 MiB at most.
                              properties:
                                key:
                                  description: The key in that object.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                                name:
                                  description: The name of the object, in the same
                                    namespace.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              - key
                              type: object
                            path:
                              description: A local path, which `labfleet apply` uploads.
                                It may be a glob with one match.
                              maxLength: 4096
                              minLength: 1
                              type: string
                            preset:
                              description: 'A new world of this type. Default: `void`.'
                              enum:
                              - void
                              - flat
                              - normal
                              type: string
                            secretRef:
                              description: The `Authorization` header for `url`; a
                                lone token is sent as a bearer token. Without a cluster,
                                it is read from the environment variable that `key`
                                names.
                              properties:
                                key:
                                  description: The key in that object.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                                name:
                                  description: The name of the object, in the same
                                    namespace.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              - key
                              type: object
                            seed:
                              description: The seed of a new world.
                              maxLength: 64
                              x-kubernetes-int-or-string: true
                              x-kubernetes-validations:
                              - message: the seed is not a safe integer. Put it in
                                  quotes, or it loses precision
                                rule: type(self) == string || (self <= 9007199254740991
                                  && self >= -9007199254740991)
                            sha256:
                              description: Pins the content. Alone, it names a file
                                that `labfleet push` uploaded.
                              maxLength: 71
                              pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                              type: string
                            snapshot:
                              description: 'A world that `labfleet snapshot` saved:
                                `NAME`, or `NAME@N` for its version N.'
                              maxLength: 74
                              pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*(@[1-9][0-9]*)?$
                              type: string
                            url:
                              description: A file to download.
                              maxLength: 2048
                              pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: 'set at most one of: preset, snapshot, url, configMap,
                              path'
                            rule: '(has(self.preset) ? 1 : 0) + (has(self.snapshot)
                              ? 1 : 0) + (has(self.url) ? 1 : 0) + (has(self.configMap)
                              ? 1 : 0) + (has(self.path) ? 1 : 0) <= 1'
                          - message: 'set at most one of: preset, sha256'
                            rule: '(has(self.preset) ? 1 : 0) + (has(self.sha256)
                              ? 1 : 0) <= 1'
                          - message: 'set at most one of: seed, snapshot, url, configMap,
                              path'
                            rule: '(has(self.seed) ? 1 : 0) + (has(self.snapshot)
                              ? 1 : 0) + (has(self.url) ? 1 : 0) + (has(self.configMap)
                              ? 1 : 0) + (has(self.path) ? 1 : 0) <= 1'
                          - message: secretRef is valid only with url
                            rule: '!has(self.secretRef) || (has(self.url) ? 1 : 0)
                              >= 1'
                          - message: 'a cluster cannot read path: use `labfleet apply`,
                              or url, configMap, or the sha256 that `labfleet push`
                              prints'
                            rule: '!has(self.path)'
                      type: object
                  required:
                  - name
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            required:
            - template
            type: object
            x-kubernetes-validations:
            - message: 'set at most one of: variants, matrix'
              rule: '(has(self.variants) ? 1 : 0) + (has(self.matrix) ? 1 : 0) <=
                1'
          status:
            default:
              observedGeneration: -1
            description: The observed state. Only the controller writes it.
            properties:
              claimed:
                description: Labs that are bound to a claim.
                type: integer
              conditions:
                description: '`Ready`, and `Reconciling` or `Stalled` while either
                  holds, as kstatus reads them. A Lab also has `Verified`. A Playtest
                  is `Complete` with any verdict, and `Ready` only with a pass; it
                  has `Verified` only as `False`, when a request to rejudge was rejected.
                  `StoreAvailable` is present, as `False`, while an outage of the
                  store blocks the resource.'
                items:
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      type: string
                    message:
                      description: The human-readable cause.
                      type: string
                    observedGeneration:
                      description: The generation of the spec that the condition describes.
                      type: integer
                    reason:
                      description: The machine-readable cause, in one word.
                      type: string
                    status:
                      description: Whether the condition is true.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The condition type.
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: The generation of the spec that this status describes.
                type: integer
              pools:
                description: The size of each warm pool.
                items:
                  properties:
                    addsCarpet:
                      description: True for the pool that serves playtests with `players`.
                      type: boolean
                    demand:
                      description: The state from which `autoscale` computes `desired`.
                      properties:
                        lastClaimAt:
                          description: The `queuedAt` of the last claim that was counted.
                          type: string
                        load:
                          description: The claims in one lab startup time, as a moving
                            average at `lastClaimAt`.
                          type: number
                        nextPeak:
                          description: The largest size that demand has called for
                            since `peakAt`.
                          type: integer
                        peak:
                          description: The pool size that demand calls for, before
                            the limits of `autoscale`.
                          type: integer
                        peakAt:
                          description: When demand was last near `peak`. It expires
                            `scaleDownDelay` later.
                          type: string
                      required:
                      - lastClaimAt
                      - load
                      - peak
                      - peakAt
                      - nextPeak
                      type: object
                    desired:
                      description: How many unclaimed labs the fleet keeps ready.
                      type: integer
                    ready:
                      description: Labs that can be claimed now.
                      type: integer
                    variant:
                      description: The name of the variant.
                      type: string
                  required:
                  - variant
                  - desired
                  - ready
                  type: object
                type: array
              ready:
                description: Labs that can be claimed now.
                type: integer
              replicas:
                description: Unclaimed labs of the variant that has fewest, as `kubectl
                  scale` reads it.
                type: integer
              selector:
                description: Selects the Pods of the first variant's unclaimed labs,
                  for an HPA.
                type: string
              variants:
                description: Counts for each variant.
                items:
                  properties:
                    claimed:
                      description: Labs that are bound to a claim.
                      type: integer
                    failed:
                      description: Labs that failed, and wait to be replaced.
                      type: integer
                    name:
                      description: The value for `variant` in a claim. A matrix joins
                        the names of its values with dots.
                      type: string
                    ready:
                      description: Labs that can be claimed now.
                      type: integer
                    revision:
                      description: The hash of its Lab spec.
                      type: string
                    starting:
                      description: Labs that are not ready yet.
                      type: integer
                  required:
                  - name
                  - revision
                  - ready
                  - starting
                  - failed
                  - claimed
                  type: object
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      scale:
        labelSelectorPath: .status.selector
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.replicas
      status: {}
---
# Source: labfleet/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: lablogins.labfleet.dev
spec:
  group: labfleet.dev
  names:
    kind: LabLogin
    plural: lablogins
    singular: lablogin
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Proves a user's identity to the controller, which deletes it
          when the user logs in.
        properties:
          spec:
            properties:
              extra:
                additionalProperties:
                  items:
                    type: string
                  type: array
                type: object
              groups:
                items:
                  type: string
                type: array
              uid:
                type: string
              username:
                minLength: 1
                type: string
            required:
            - username
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
---
# Source: labfleet/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: labpolicies.labfleet.dev
spec:
  group: labfleet.dev
  names:
    kind: LabPolicy
    plural: labpolicies
    singular: labpolicy
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.maxConcurrentPlays
      name: Plays
      type: integer
    - jsonPath: .spec.maxStorage
      name: Storage
      type: string
    - jsonPath: .spec.maxTtl
      name: Max-TTL
      type: string
    - jsonPath: .spec.retention
      name: Retention
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Limits and defaults for one namespace of a cluster. A field that
          is set overrides the chart's `policy`.
        properties:
          metadata:
            properties:
              name:
                maxLength: 63
                type: string
            type: object
          spec:
            description: The desired state.
            properties:
              labDefaults:
                description: Defaults for each lab's next run. Maps merge with the
                  lab's, and any other value of the lab replaces the default.
                properties:
                  resources:
                    description: As in a Lab.
                    properties:
                      limits:
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                        description: As on a container. A memory limit must exceed
                          the heap size.
                        type: object
                      requests:
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                        description: As on a container.
                        type: object
                    type: object
                  scheduling:
                    description: As in a Lab. It also applies to the Pods of plays
                      and judges.
                    properties:
                      affinity:
                        description: As on a Pod.
                        properties: {}
                        x-kubernetes-preserve-unknown-fields: true
                      annotations:
                        additionalProperties:
                          type: string
                        description: Added to the Pod.
                        type: object
                      imagePullSecrets:
                        description: As on a Pod.
                        items:
                          properties:
                            name:
                              type: string
                          required:
                          - name
                          type: object
                        maxItems: 16
                        type: array
                      labels:
                        additionalProperties:
                          type: string
                        description: Added to the Pod.
                        type: object
                      nodeSelector:
                        additionalProperties:
                          type: string
                        description: As on a Pod.
                        type: object
                      priorityClassName:
                        description: As on a Pod.
                        type: string
                      runtimeClassName:
                        description: As on a Pod. Selects a sandbox such as gVisor.
                        type: string
                      tolerations:
                        description: As on a Pod.
                        items:
                          properties: {}
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        maxItems: 64
                        type: array
                    type: object
                type: object
              maxConcurrentPlays:
                description: How many scenarios all playtests of the namespace play
                  at once. With 0, no new play starts.
                maximum: 100000
                minimum: 0
                type: integer
              maxStorage:
                description: The total size of the namespace's evidence, worlds and
                  files in the store.
                maxLength: 16
                pattern: ^[0-9]{1,7}([.][0-9]{1,3})?([KMGT]i|[kMGT])$
                type: string
              maxTtl:
                description: The longest `ttl` of a claim or a lab. It also applies
                  to a lab that sets no `ttl`, unless the lab belongs to a fleet.
                maxLength: 24
                pattern: ^([0-9]{1,5}[dhms]){1,4}$
                type: string
              retention:
                description: The age at which the controller prunes what `labfleet
                  prune --older-than` would. Without it, nothing is deleted.
                maxLength: 24
                pattern: ^([0-9]{1,5}[dhms]){1,4}$
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
---
# Source: labfleet/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: labs.labfleet.dev
spec:
  group: labfleet.dev
  names:
    categories:
    - labfleet-all
    kind: Lab
    plural: labs
    singular: lab
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.conditions[?(@.type=="Verified")].status
      name: Verified
      type: string
    - jsonPath: .status.address
      name: Address
      type: string
    - jsonPath: .status.ports.server
      name: Port
      type: integer
    - jsonPath: .status.run
      name: Run
      type: integer
    - jsonPath: .metadata.labels.labfleet\.dev/variant
      name: Variant
      type: string
    - jsonPath: .metadata.labels.labfleet\.dev/claim
      name: Claim
      priority: 1
      type: string
    - jsonPath: .status.restartPending
      name: Restart-Pending
      priority: 1
      type: boolean
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A disposable Minecraft Fabric server whose every jar is known
          by hash, and whose every command is recorded.
        properties:
          metadata:
            properties:
              name:
                maxLength: 63
                type: string
            type: object
          spec:
            description: The desired state.
            properties:
              acceptEula:
                description: Your acceptance of the Minecraft EULA. It is never a
                  default.
                type: boolean
                x-kubernetes-validations:
                - message: a server runs only if you accept https://aka.ms/MinecraftEULA
                  rule: self
              auditDir:
                description: 'The directory of audit files that mods write, relative
                  to the server directory. Default: `audit`.'
                maxLength: 1024
                minLength: 1
                type: string
              config:
                description: A directory or a zip whose files are copied to `config/`.
                properties:
                  configMap:
                    description: A file in a ConfigMap, of 1 MiB at most.
                    properties:
                      key:
                        description: The key in that object.
                        maxLength: 253
                        minLength: 1
                        type: string
                      name:
                        description: The name of the object, in the same namespace.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - name
                    - key
                    type: object
                  path:
                    description: A local path, which `labfleet apply` uploads. It
                      may be a glob with one match.
                    maxLength: 4096
                    minLength: 1
                    type: string
                  secretRef:
                    description: The `Authorization` header for `url`; a lone token
                      is sent as a bearer token. Without a cluster, it is read from
                      the environment variable that `key` names.
                    properties:
                      key:
                        description: The key in that object.
                        maxLength: 253
                        minLength: 1
                        type: string
                      name:
                        description: The name of the object, in the same namespace.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - name
                    - key
                    type: object
                  sha256:
                    description: Pins the content. Alone, it names a file that `labfleet
                      push` uploaded.
                    maxLength: 71
                    pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                    type: string
                  url:
                    description: A file to download.
                    maxLength: 2048
                    pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                    type: string
                type: object
                x-kubernetes-validations:
                - message: 'set at most one of: url, configMap, path'
                  rule: '(has(self.url) ? 1 : 0) + (has(self.configMap) ? 1 : 0) +
                    (has(self.path) ? 1 : 0) <= 1'
                - message: 'set at least one of: url, configMap, path, sha256'
                  rule: '(has(self.url) ? 1 : 0) + (has(self.configMap) ? 1 : 0) +
                    (has(self.path) ? 1 : 0) + (has(self.sha256) ? 1 : 0) >= 1'
                - message: secretRef is valid only with url
                  rule: '!has(self.secretRef) || (has(self.url) ? 1 : 0) >= 1'
                - message: 'a cluster cannot read path: use `labfleet apply`, or url,
                    configMap, or the sha256 that `labfleet push` prints'
                  rule: '!has(self.path)'
              datapacks:
                description: 'The data packs: zips, directories as `path`, or `files`.
                  A later pack overrides an earlier one.'
                items:
                  properties:
                    configMap:
                      description: A file in a ConfigMap, of 1 MiB at most.
                      properties:
                        key:
                          description: The key in that object.
                          maxLength: 253
                          minLength: 1
                          type: string
                        name:
                          description: The name of the object, in the same namespace.
                          maxLength: 253
                          minLength: 1
                          type: string
                      required:
                      - name
                      - key
                      type: object
                    files:
                      additionalProperties:
                        maxLength: 262144
                        type: string
                      description: The files of an inline pack, by path. A `pack.mcmeta`
                        is added if there is none.
                      type: object
                    modrinth:
                      description: A Modrinth project, by slug or id.
                      maxLength: 64
                      pattern: ^[A-Za-z0-9_-][A-Za-z0-9._+-]*$
                      type: string
                    name:
                      description: 'The file name in the lab, and what a variant replaces.
                        Default: from the source.'
                      maxLength: 200
                      pattern: ^[^./\\:*?"<>|\r\n][^/\\:*?"<>|\r\n]*$
                      type: string
                    path:
                      description: A local path, which `labfleet apply` uploads. It
                        may be a glob with one match.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    refresh:
                      description: A new value fetches this one again.
                      x-kubernetes-int-or-string: true
                    secretRef:
                      description: The `Authorization` header for `url`; a lone token
                        is sent as a bearer token. Without a cluster, it is read from
                        the environment variable that `key` names.
                      properties:
                        key:
                          description: The key in that object.
                          maxLength: 253
                          minLength: 1
                          type: string
                        name:
                          description: The name of the object, in the same namespace.
                          maxLength: 253
                          minLength: 1
                          type: string
                      required:
                      - name
                      - key
                      type: object
                    sha256:
                      description: Pins the content. Alone, it names a file that `labfleet
                        push` uploaded.
                      maxLength: 71
                      pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                      type: string
                    url:
                      description: A file to download.
                      maxLength: 2048
                      pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                      type: string
                    version:
                      description: 'Its version number or id. Default: the newest
                        release for this game.'
                      maxLength: 128
                      minLength: 1
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - message: 'set at most one of: modrinth, url, configMap, path,
                      files'
                    rule: '(has(self.modrinth) ? 1 : 0) + (has(self.url) ? 1 : 0)
                      + (has(self.configMap) ? 1 : 0) + (has(self.path) ? 1 : 0) +
                      (has(self.files) ? 1 : 0) <= 1'
                  - message: 'set at least one of: modrinth, url, configMap, path,
                      files, sha256'
                    rule: '(has(self.modrinth) ? 1 : 0) + (has(self.url) ? 1 : 0)
                      + (has(self.configMap) ? 1 : 0) + (has(self.path) ? 1 : 0) +
                      (has(self.files) ? 1 : 0) + (has(self.sha256) ? 1 : 0) >= 1'
                  - message: version is valid only with modrinth
                    rule: '!has(self.version) || (has(self.modrinth) ? 1 : 0) >= 1'
                  - message: secretRef is valid only with url
                    rule: '!has(self.secretRef) || (has(self.url) ? 1 : 0) >= 1'
                  - message: 'a cluster cannot read path: use `labfleet apply`, or
                      url, configMap, or the sha256 that `labfleet push` prints'
                    rule: '!has(self.path)'
                  - message: files is valid only with name
                    rule: '!has(self.files) || (has(self.name) ? 1 : 0) >= 1'
                maxItems: 200
                type: array
              debug:
                description: 'Accepts a Java debugger through `labfleet forward LAB
                  debug`, and disables `max-tick-time`. Default: `false`.'
                type: boolean
              dependencies:
                description: 'With `required`, adds the required dependencies of each
                  `modrinth` mod, recursively. Default: `none`.'
                enum:
                - none
                - required
                type: string
              deviations:
                description: Jars that run in place of, or beside, `mods`, and are
                  recorded as such. The `--allow-*` flags of `labfleet start` write
                  this.
                items:
                  properties:
                    name:
                      description: The file name.
                      maxLength: 200
                      pattern: ^[^./\\:*?"<>|\r\n][^/\\:*?"<>|\r\n]*$
                      type: string
                    sha256:
                      description: The uploaded bytes.
                      maxLength: 71
                      pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                      type: string
                  required:
                  - name
                  - sha256
                  type: object
                maxItems: 1000
                type: array
              expose:
                description: '`HostPort` opens the game and RCON ports on the node.
                  Default: `Cluster`.'
                enum:
                - Cluster
                - HostPort
                type: string
              files:
                additionalProperties:
                  maxLength: 262144
                  type: string
                description: Small text files, by path under `config/`.
                type: object
              frozen:
                description: 'Freeze ticks before Ready. Default: `false`, and `true`
                  in a fleet.'
                type: boolean
              jvmArgs:
                description: More arguments for the JVM.
                items:
                  maxLength: 4096
                  minLength: 1
                  type: string
                maxItems: 200
                type: array
              loader:
                description: 'The Fabric Loader version. Default: that of `modpack`,
                  or the stable one.'
                maxLength: 32
                pattern: ^[0-9][0-9A-Za-z.+-]*$
                type: string
              memory:
                description: 'The heap. The container''s limit adds headroom. Default:
                  `2Gi`.'
                maxLength: 16
                pattern: ^[0-9]{1,7}([.][0-9]{1,3})?(Mi|Gi|M|G|m|g)$
                type: string
              minecraft:
                description: 'The game version, in quotes. Default: that of `modpack`,
                  or `"26.2"`.'
                maxLength: 32
                pattern: ^(2[6-9]|[3-9][0-9])[.][0-9][0-9A-Za-z.-]*$
                type: string
              modpack:
                description: A Modrinth modpack (`.mrpack`). The other fields of the
                  spec take precedence over its content.
                properties:
                  configMap:
                    description: A file in a ConfigMap, of 1 MiB at most.
                    properties:
                      key:
                        description: The key in that object.
                        maxLength: 253
                        minLength: 1
                        type: string
                      name:
                        description: The name of the object, in the same namespace.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - name
                    - key
                    type: object
                  exclude:
                    description: Mod ids, file names, paths or globs that are not
                      installed.
                    items:
                      maxLength: 200
                      minLength: 1
                      type: string
                    maxItems: 200
                    type: array
                  include:
                    description: Mod ids, file names, paths or globs that are installed
                      even if `exclude` or the pack rules them out.
                    items:
                      maxLength: 200
                      minLength: 1
                      type: string
                    maxItems: 200
                    type: array
                  modrinth:
                    description: A Modrinth project, by slug or id.
                    maxLength: 64
                    pattern: ^[A-Za-z0-9_-][A-Za-z0-9._+-]*$
                    type: string
                  path:
                    description: A local path, which `labfleet apply` uploads. It
                      may be a glob with one match.
                    maxLength: 4096
                    minLength: 1
                    type: string
                  secretRef:
                    description: The `Authorization` header for `url`; a lone token
                      is sent as a bearer token. Without a cluster, it is read from
                      the environment variable that `key` names.
                    properties:
                      key:
                        description: The key in that object.
                        maxLength: 253
                        minLength: 1
                        type: string
                      name:
                        description: The name of the object, in the same namespace.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - name
                    - key
                    type: object
                  sha256:
                    description: Pins the content. Alone, it names a file that `labfleet
                      push` uploaded.
                    maxLength: 71
                    pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                    type: string
                  url:
                    description: A file to download.
                    maxLength: 2048
                    pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                    type: string
                  version:
                    description: 'Its version number or id. Default: the newest release
                      for this game.'
                    maxLength: 128
                    minLength: 1
                    type: string
                type: object
                x-kubernetes-validations:
                - message: 'set at most one of: modrinth, url, configMap, path'
                  rule: '(has(self.modrinth) ? 1 : 0) + (has(self.url) ? 1 : 0) +
                    (has(self.configMap) ? 1 : 0) + (has(self.path) ? 1 : 0) <= 1'
                - message: version is valid only with modrinth
                  rule: '!has(self.version) || (has(self.modrinth) ? 1 : 0) >= 1'
                - message: secretRef is valid only with url
                  rule: '!has(self.secretRef) || (has(self.url) ? 1 : 0) >= 1'
                - message: 'a cluster cannot read path: use `labfleet apply`, or url,
                    configMap, or the sha256 that `labfleet push` prints'
                  rule: '!has(self.path)'
              mods:
                description: The mods.
                items:
                  properties:
                    configMap:
                      description: A file in a ConfigMap, of 1 MiB at most.
                      properties:
                        key:
                          description: The key in that object.
                          maxLength: 253
                          minLength: 1
                          type: string
                        name:
                          description: The name of the object, in the same namespace.
                          maxLength: 253
                          minLength: 1
                          type: string
                      required:
                      - name
                      - key
                      type: object
                    modrinth:
                      description: A Modrinth project, by slug or id.
                      maxLength: 64
                      pattern: ^[A-Za-z0-9_-][A-Za-z0-9._+-]*$
                      type: string
                    multiple:
                      description: Takes every jar that the glob in `path` matches.
                        A directory as `path` does so without this field.
                      type: boolean
                    name:
                      description: 'The file name in the lab, and what a variant replaces.
                        Default: from the source.'
                      maxLength: 200
                      pattern: ^[^./\\:*?"<>|\r\n][^/\\:*?"<>|\r\n]*$
                      type: string
                    optional:
                      description: Skips a jar that is client-only, or whose mod id
                        another entry or the modpack provides.
                      type: boolean
                    path:
                      description: A local path, which `labfleet apply` uploads. It
                        may be a glob with one match.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    refresh:
                      description: A new value fetches this one again.
                      x-kubernetes-int-or-string: true
                    secretRef:
                      description: The `Authorization` header for `url`; a lone token
                        is sent as a bearer token. Without a cluster, it is read from
                        the environment variable that `key` names.
                      properties:
                        key:
                          description: The key in that object.
                          maxLength: 253
                          minLength: 1
                          type: string
                        name:
                          description: The name of the object, in the same namespace.
                          maxLength: 253
                          minLength: 1
                          type: string
                      required:
                      - name
                      - key
                      type: object
                    sha256:
                      description: Pins the content. Alone, it names a file that `labfleet
                        push` uploaded.
                      maxLength: 71
                      pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                      type: string
                    url:
                      description: A file to download.
                      maxLength: 2048
                      pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                      type: string
                    version:
                      description: 'Its version number or id. Default: the newest
                        release for this game.'
                      maxLength: 128
                      minLength: 1
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - message: 'set at most one of: modrinth, url, configMap, path'
                    rule: '(has(self.modrinth) ? 1 : 0) + (has(self.url) ? 1 : 0)
                      + (has(self.configMap) ? 1 : 0) + (has(self.path) ? 1 : 0) <=
                      1'
                  - message: 'set at least one of: modrinth, url, configMap, path,
                      sha256'
                    rule: '(has(self.modrinth) ? 1 : 0) + (has(self.url) ? 1 : 0)
                      + (has(self.configMap) ? 1 : 0) + (has(self.path) ? 1 : 0) +
                      (has(self.sha256) ? 1 : 0) >= 1'
                  - message: version is valid only with modrinth
                    rule: '!has(self.version) || (has(self.modrinth) ? 1 : 0) >= 1'
                  - message: secretRef is valid only with url
                    rule: '!has(self.secretRef) || (has(self.url) ? 1 : 0) >= 1'
                  - message: 'a cluster cannot read path: use `labfleet apply`, or
                      url, configMap, or the sha256 that `labfleet push` prints'
                    rule: '!has(self.path)'
                maxItems: 1000
                type: array
              ports:
                description: Fixed ports. One that is 0 or absent is assigned.
                properties:
                  bridge:
                    description: For its bridge, on loopback.
                    maximum: 65535
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - message: a port must be 0 (assigned automatically) or at least
                        1024
                      rule: self == 0 || self >= 1024
                  rcon:
                    description: RCON, served and recorded by the audit sidecar.
                    maximum: 65535
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - message: a port must be 0 (assigned automatically) or at least
                        1024
                      rule: self == 0 || self >= 1024
                  server:
                    description: The game port.
                    maximum: 65535
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - message: a port must be 0 (assigned automatically) or at least
                        1024
                      rule: self == 0 || self >= 1024
                  vantage:
                    description: For a server-vantage mod, on loopback.
                    maximum: 65535
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - message: a port must be 0 (assigned automatically) or at least
                        1024
                      rule: self == 0 || self >= 1024
                type: object
              properties:
                additionalProperties:
                  x-kubernetes-preserve-unknown-fields: true
                description: Entries of `server.properties`.
                type: object
              refresh:
                description: A new value resolves mutable sources again.
                x-kubernetes-int-or-string: true
              requiredMods:
                description: Mod ids or jar names without which the lab does not start.
                items:
                  maxLength: 200
                  minLength: 1
                  type: string
                maxItems: 1000
                type: array
              resources:
                description: For the server container, on Kubernetes.
                properties:
                  limits:
                    additionalProperties:
                      x-kubernetes-int-or-string: true
                    description: As on a container. A memory limit must exceed the
                      heap size.
                    type: object
                  requests:
                    additionalProperties:
                      x-kubernetes-int-or-string: true
                    description: As on a container.
                    type: object
                type: object
              restart:
                description: A new value starts a new run, also of a lab that failed
                  or expired.
                x-kubernetes-int-or-string: true
              rollout:
                description: 'With `Manual`, a change waits for the next start, and
                  sets `restartPending`. Default: `Automatic`.'
                enum:
                - Automatic
                - Manual
                type: string
              running:
                description: '`false` stops the server and keeps the world. Default:
                  `true`.'
                type: boolean
              scheduling:
                description: Where the Pod runs, on Kubernetes.
                properties:
                  affinity:
                    description: As on a Pod.
                    properties: {}
                    x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    additionalProperties:
                      type: string
                    description: Added to the Pod.
                    type: object
                  imagePullSecrets:
                    description: As on a Pod.
                    items:
                      properties:
                        name:
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 16
                    type: array
                  labels:
                    additionalProperties:
                      type: string
                    description: Added to the Pod.
                    type: object
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: As on a Pod.
                    type: object
                  priorityClassName:
                    description: As on a Pod.
                    type: string
                  runtimeClassName:
                    description: As on a Pod. Selects a sandbox such as gVisor.
                    type: string
                  tolerations:
                    description: As on a Pod.
                    items:
                      properties: {}
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    maxItems: 64
                    type: array
                type: object
              serverDir:
                description: 'The directory in which a server-vantage mod writes `port.txt`.
                  Default: `mc-agent-server`.'
                maxLength: 1024
                minLength: 1
                type: string
              sidecars:
                description: More containers in the Pod, such as a bridge. They can
                  read the server directory. Kubernetes only.
                items:
                  properties:
                    args:
                      description: As on a Pod.
                      items:
                        type: string
                      type: array
                    command:
                      description: As on a Pod.
                      items:
                        type: string
                      type: array
                    env:
                      description: Environment variables with literal values.
                      items:
                        properties:
                          name:
                            type: string
                          value:
                            type: string
                        required:
                        - name
                        - value
                        type: object
                      type: array
                    image:
                      description: Its image.
                      minLength: 1
                      type: string
                    name:
                      description: The name of the container.
                      maxLength: 63
                      pattern: ^[a-z0-9]([a-z0-9-]*[a-z0-9])?$
                      type: string
                    resources:
                      description: As on a Pod.
                      properties: {}
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - name
                  - image
                  type: object
                maxItems: 8
                type: array
              storage:
                description: Keep the world on a volume of its own, and do not archive
                  it after each run. For large worlds.
                properties:
                  size:
                    description: The size of the claim, such as `20Gi`.
                    maxLength: 32
                    minLength: 1
                    type: string
                  storageClassName:
                    description: As on a PersistentVolumeClaim.
                    type: string
                required:
                - size
                type: object
              ttl:
                description: How long after a start the lab is Stopped, with reason
                  `Expired`.
                maxLength: 24
                pattern: ^([0-9]{1,5}[dhms]){1,4}$
                type: string
              world:
                description: The world of the first run. Changing it starts a new
                  world, and `status.replacedWorld` names the old one.
                properties:
                  configMap:
                    description: A file in a ConfigMap, of 1 MiB at most.
                    properties:
                      key:
                        description: The key in that object.
                        maxLength: 253
                        minLength: 1
                        type: string
                      name:
                        description: The name of the object, in the same namespace.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - name
                    - key
                    type: object
                  path:
                    description: A local path, which `labfleet apply` uploads. It
                      may be a glob with one match.
                    maxLength: 4096
                    minLength: 1
                    type: string
                  preset:
                    description: 'A new world of this type. Default: `void`.'
                    enum:
                    - void
                    - flat
                    - normal
                    type: string
                  secretRef:
                    description: The `Authorization` header for `url`; a lone token
                      is sent as a bearer token. Without a cluster, it is read from
                      the environment variable that `key` names.
                    properties:
                      key:
                        description: The key in that object.
                        maxLength: 253
                        minLength: 1
                        type: string
                      name:
                        description: The name of the object, in the same namespace.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - name
                    - key
                    type: object
                  seed:
                    description: The seed of a new world.
                    maxLength: 64
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: the seed is not a safe integer. Put it in quotes, or
                        it loses precision
                      rule: type(self) == string || (self <= 9007199254740991 && self
                        >= -9007199254740991)
                  sha256:
                    description: Pins the content. Alone, it names a file that `labfleet
                      push` uploaded.
                    maxLength: 71
                    pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                    type: string
                  snapshot:
                    description: 'A world that `labfleet snapshot` saved: `NAME`,
                      or `NAME@N` for its version N.'
                    maxLength: 74
                    pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*(@[1-9][0-9]*)?$
                    type: string
                  url:
                    description: A file to download.
                    maxLength: 2048
                    pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                    type: string
                type: object
                x-kubernetes-validations:
                - message: 'set at most one of: preset, snapshot, url, configMap,
                    path'
                  rule: '(has(self.preset) ? 1 : 0) + (has(self.snapshot) ? 1 : 0)
                    + (has(self.url) ? 1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.path)
                    ? 1 : 0) <= 1'
                - message: 'set at most one of: preset, sha256'
                  rule: '(has(self.preset) ? 1 : 0) + (has(self.sha256) ? 1 : 0) <=
                    1'
                - message: 'set at most one of: seed, snapshot, url, configMap, path'
                  rule: '(has(self.seed) ? 1 : 0) + (has(self.snapshot) ? 1 : 0) +
                    (has(self.url) ? 1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.path)
                    ? 1 : 0) <= 1'
                - message: secretRef is valid only with url
                  rule: '!has(self.secretRef) || (has(self.url) ? 1 : 0) >= 1'
                - message: 'a cluster cannot read path: use `labfleet apply`, or url,
                    configMap, or the sha256 that `labfleet push` prints'
                  rule: '!has(self.path)'
            required:
            - acceptEula
            type: object
          status:
            default:
              observedGeneration: -1
              phase: Pending
            description: The observed state. Only the controller writes it.
            properties:
              address:
                description: The host at which `ports` are reached while the lab runs.
                type: string
              conditions:
                description: '`Ready`, and `Reconciling` or `Stalled` while either
                  holds, as kstatus reads them. A Lab also has `Verified`. A Playtest
                  is `Complete` with any verdict, and `Ready` only with a pass; it
                  has `Verified` only as `False`, when a request to rejudge was rejected.
                  `StoreAvailable` is present, as `False`, while an outage of the
                  store blocks the resource.'
                items:
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      type: string
                    message:
                      description: The human-readable cause.
                      type: string
                    observedGeneration:
                      description: The generation of the spec that the condition describes.
                      type: integer
                    reason:
                      description: The machine-readable cause, in one word.
                      type: string
                    status:
                      description: Whether the condition is true.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The condition type.
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              instanceId:
                description: Stable for as long as the lab exists.
                type: string
              latest:
                description: 'The newest run: when it started, when it expires, and
                  under `end` how it ended. The other fields are internal to the controller.'
                properties:
                  end:
                    properties:
                      cause:
                        type: string
                      failed:
                        type: boolean
                      final:
                        type: boolean
                      message:
                        type: string
                      reason:
                        type: string
                      time:
                        type: string
                    required:
                    - time
                    - reason
                    - message
                    - failed
                    - final
                    type: object
                  expiresAt:
                    type: string
                  plan:
                    type: string
                  restart:
                    type: string
                  revision:
                    type: string
                  startedAt:
                    type: string
                  stopping:
                    properties:
                      reason:
                        type: string
                      since:
                        type: string
                    required:
                    - reason
                    - since
                    type: object
                  world:
                    type: string
                required:
                - plan
                - revision
                - restart
                - startedAt
                - world
                type: object
              loader:
                description: The loader version that the spec resolved to.
                type: string
              lock:
                description: The latest valid Lock, which lists every file by hash.
                  Its fields are internal to the controller.
                properties:
                  content:
                    type: string
                  inputs:
                    type: string
                  lacks:
                    items:
                      type: string
                    type: array
                  sha256:
                    type: string
                required:
                - sha256
                - inputs
                - content
                type: object
              minecraft:
                description: The game version that the spec resolved to.
                type: string
              modpack:
                description: The modpack that the spec resolved to.
                properties:
                  ignoredProperties:
                    description: The keys of the pack's `server.properties` that the
                      lab does not use.
                    items:
                      type: string
                    type: array
                  name:
                    description: The name in the pack's index.
                    type: string
                  sha256:
                    description: The hash of the `.mrpack` file.
                    type: string
                  unmatchedPatterns:
                    description: The entries of `exclude` and `include` that matched
                      nothing.
                    items:
                      type: string
                    type: array
                  version:
                    description: The version in the pack's index.
                    type: string
                required:
                - name
                - version
                - sha256
                type: object
              mods:
                description: The mods that the spec resolved to.
                items:
                  properties:
                    id:
                      description: The id in its `fabric.mod.json`.
                      type: string
                    name:
                      description: The jar's file name.
                      type: string
                    origin:
                      description: The source that it came from.
                      type: string
                    required:
                      description: Whether `requiredMods` names it.
                      type: boolean
                    sha256:
                      description: The jar's hash.
                      type: string
                    size:
                      description: In bytes.
                      type: integer
                    version:
                      description: The version in its `fabric.mod.json`.
                      type: string
                  required:
                  - name
                  - id
                  - version
                  - sha256
                  - size
                  - origin
                  - required
                  type: object
                type: array
              observedGeneration:
                description: The generation of the spec that this status describes.
                type: integer
              phase:
                description: The lifecycle phase of the lab.
                enum:
                - Pending
                - Starting
                - Ready
                - Stopping
                - Stopped
                - Failed
                type: string
              ports:
                description: The lab's four ports.
                properties:
                  bridge:
                    description: For its bridge, on loopback.
                    maximum: 65535
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - message: a port must be 0 (assigned automatically) or at least
                        1024
                      rule: self == 0 || self >= 1024
                  rcon:
                    description: RCON, served and recorded by the audit sidecar.
                    maximum: 65535
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - message: a port must be 0 (assigned automatically) or at least
                        1024
                      rule: self == 0 || self >= 1024
                  server:
                    description: The game port.
                    maximum: 65535
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - message: a port must be 0 (assigned automatically) or at least
                        1024
                      rule: self == 0 || self >= 1024
                  vantage:
                    description: For a server-vantage mod, on loopback.
                    maximum: 65535
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - message: a port must be 0 (assigned automatically) or at least
                        1024
                      rule: self == 0 || self >= 1024
                required:
                - server
                - rcon
                - vantage
                - bridge
                type: object
              replacedWorld:
                description: Where the world is kept that the last change of `world`
                  replaced.
                properties:
                  directory:
                    description: Where the old world is in the server directory, if
                      its last run stored no save.
                    type: string
                  lostInRun:
                    description: A run of the old world that ended without saving.
                    type: integer
                  run:
                    description: The first run of the new world.
                    type: integer
                  snapshot:
                    description: The snapshot of the last save of the old world.
                    type: string
                required:
                - run
                type: object
              restartPending:
                description: The running server is older than the spec.
                type: boolean
              run:
                description: How many times the lab was started.
                type: integer
              skippedFileCount:
                description: The number of skipped files, listed or not.
                type: integer
              skippedFiles:
                description: The first 200 files of the modpack, of `optional` mods
                  and of dependencies that the lab does not have.
                items:
                  properties:
                    id:
                      description: The mod id, if the jar was read.
                      type: string
                    path:
                      description: The file, a directory if it ends in `/`, or `modrinth:ID`
                        for a project.
                      type: string
                    reason:
                      description: Why the lab does not have it.
                      enum:
                      - ClientOnly
                      - Excluded
                      - Replaced
                      - NotAMod
                      - InvalidDatapack
                      - Protected
                      - World
                      - Unavailable
                      type: string
                  required:
                  - path
                  - reason
                  type: object
                type: array
              world:
                description: The world that the next run continues, and the run that
                  saved it. `lostInRun` is a run that ended without saving, and `unsavedFiles`
                  is where the files that it left are kept.
                properties:
                  id:
                    type: string
                  lostInRun:
                    type: integer
                  run:
                    type: integer
                  sha256:
                    type: string
                  unsavedFiles:
                    enum:
                    - Volume
                    - Archive
                    type: string
                required:
                - id
                type: object
              worldOrigin:
                description: The run in which the world was created or last reset.
                  The other fields are internal to the controller.
                properties:
                  checkpoint:
                    type: string
                  id:
                    type: string
                  reset:
                    properties:
                      isArchived:
                        type: boolean
                      listingRun:
                        type: integer
                      snapshot:
                        type: string
                    required:
                    - isArchived
                    type: object
                  run:
                    type: integer
                  source:
                    type: string
                required:
                - id
                - run
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
# Source: labfleet/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: playtests.labfleet.dev
spec:
  group: labfleet.dev
  names:
    categories:
    - labfleet-all
    kind: Playtest
    plural: playtests
    singular: playtest
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.verdict
      name: Verdict
      type: string
    - jsonPath: .status.rejected
      name: Rejected
      type: string
    - jsonPath: .status.progress
      name: Trials
      type: string
    - jsonPath: .status.attempt
      name: Attempt
      type: integer
    - jsonPath: .status.activePlays
      name: Playing
      priority: 1
      type: integer
    - jsonPath: .status.queuePosition
      name: Queue
      priority: 1
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Plays scenarios on a lab or a fleet, and gives a verdict. A changed
          spec starts a new attempt.
        properties:
          metadata:
            properties:
              name:
                maxLength: 63
                type: string
            type: object
          spec:
            description: The desired state.
            properties:
              brief:
                description: What the subject is meant to be.
                maxLength: 16384
                type: string
              budget:
                description: Limits on cost, tokens, turns and time.
                properties:
                  money:
                    description: The attempt's hard limit, for agents and judges together.
                      Each model needs a `price`.
                    exclusiveMinimum: true
                    minimum: 0
                    type: number
                  softStop:
                    description: 'The fraction of a limit after which no agent takes
                      another turn. Default: 0.8.'
                    exclusiveMinimum: true
                    maximum: 1
                    minimum: 0
                    type: number
                  steps:
                    description: 'An agent''s turns in one scenario, or the actions
                      of an episode. Default: 150, or 10,000 actions.'
                    maximum: 10000
                    minimum: 1
                    type: integer
                  time:
                    description: 'The wall time of one scenario, or of one judge.
                      Default: `10m`.'
                    maxLength: 24
                    pattern: ^([0-9]{1,5}[dhms]){1,4}$
                    type: string
                  tokens:
                    description: 'The attempt''s hard limit, in tokens. Default: 5,000,000.'
                    minimum: 1
                    type: integer
                type: object
              endings:
                description: The ends of a `game`. The first one reached counts.
                properties:
                  lose:
                    description: Holds once it is lost.
                    maxLength: 1400
                    not:
                      pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^| )((if|unless|result|success)
                        score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^
                        ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation((
                        [^ ]+){3})?))$|(^| run )function$
                    pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                    type: string
                  win:
                    description: Holds once it is won.
                    maxLength: 1400
                    not:
                      pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^| )((if|unless|result|success)
                        score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^
                        ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation((
                        [^ ]+){3})?))$|(^| run )function$
                    pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                    type: string
                required:
                - win
                - lose
                type: object
              episodes:
                description: 'With an `environment` scenario: the episodes that its
                  clients request. A change starts no new attempt.'
                properties:
                  count:
                    description: The highest episode number so far.
                    minimum: 1
                    type: integer
                  requests:
                    description: The current and the prepared episode of each open
                      environment.
                    items:
                      properties:
                        parent:
                          description: 'The state that it continues from. Default:
                            a fresh lab.'
                          properties:
                            event:
                              description: The id of its `episode.forked` event.
                              maxLength: 1000
                              type: string
                            trial:
                              description: The number of the episode that was forked.
                              minimum: 1
                              type: integer
                          required:
                          - trial
                          - event
                          type: object
                        prefetch:
                          description: 'No client waits for it yet, so it is prepared
                            only with spare capacity. Default: `false`.'
                          type: boolean
                        trial:
                          description: The episode's number, which is unique across
                            the variants.
                          minimum: 1
                          type: integer
                        variant:
                          description: The variant that it plays.
                          maxLength: 63
                          pattern: ^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?$
                          type: string
                      required:
                      - trial
                      - variant
                      type: object
                    maxItems: 1000
                    type: array
                required:
                - count
                - requests
                type: object
              fleet:
                description: Play each scenario of each trial on a fresh lab of this
                  fleet.
                maxLength: 63
                pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                type: string
              genre:
                description: Decides the gates, and what play may do.
                enum:
                - test
                - sandbox
                - game
                type: string
              idleTicks:
                description: How long an idle control waits. For a `game`, the default
                  is 600, or the longest `steps` if that is more, and it is never
                  less than a win took. For a `sandbox`, it is at least as long as
                  the scenarios took.
                maximum: 1000000
                minimum: 1
                type: integer
              ignoreLogs:
                description: A console record whose message or exception contains
                  one of these strings does not affect `noExceptions`. A crash cannot
                  be ignored.
                items:
                  maxLength: 1000
                  minLength: 1
                  type: string
                maxItems: 200
                type: array
              judges:
                description: Each has to pass a trial that passed its gates.
                items:
                  properties:
                    container:
                      description: Your own program. It reads the file `$LABFLEET_DOSSIER`,
                        and writes its answer to `$LABFLEET_ANSWER`.
                      properties:
                        args:
                          description: As on a Pod.
                          items:
                            type: string
                          type: array
                        command:
                          description: As on a Pod.
                          items:
                            type: string
                          type: array
                        env:
                          description: Environment variables with literal values.
                          items:
                            properties:
                              name:
                                type: string
                              value:
                                type: string
                            required:
                            - name
                            - value
                            type: object
                          type: array
                        image:
                          description: Its image.
                          minLength: 1
                          type: string
                        resources:
                          description: As on a Pod.
                          properties: {}
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - image
                      type: object
                    criteria:
                      description: 'All have to pass. Default: the end can be reached,
                        decisions cost something, and it meets the brief.'
                      items:
                        properties:
                          name:
                            description: The name that reports use.
                            maxLength: 63
                            pattern: ^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?$
                            type: string
                          question:
                            description: A question to which "yes" is a pass.
                            maxLength: 4096
                            minLength: 1
                            type: string
                        required:
                        - name
                        - question
                        type: object
                      maxItems: 16
                      minItems: 1
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    model:
                      description: A model that reads the record of each trial.
                      properties:
                        baseURL:
                          description: An OpenAI-compatible endpoint, up to `/chat/completions`.
                            There is no default.
                          maxLength: 2048
                          pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                          type: string
                        extraBody:
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                          description: Further fields of each request, such as `reasoning_effort`.
                            Fields that labfleet sets are rejected.
                          type: object
                        limitField:
                          description: 'The request field for `maxOutputTokens`. Default:
                            `max_completion_tokens`.'
                          enum:
                          - max_completion_tokens
                          - max_tokens
                          type: string
                        maxOutputTokens:
                          description: 'For one reply, reasoning included. Default:
                            8192.'
                          maximum: 1000000
                          minimum: 1
                          type: integer
                        name:
                          description: The model's name at the endpoint.
                          maxLength: 256
                          minLength: 1
                          type: string
                        price:
                          description: In the currency of `budget.money`, which needs
                            it.
                          properties:
                            input:
                              description: For a million prompt tokens.
                              minimum: 0
                              type: number
                            output:
                              description: For a million completion tokens.
                              minimum: 0
                              type: number
                          required:
                          - input
                          - output
                          type: object
                        responseFormat:
                          description: 'How a judge is asked for JSON. The answer
                            is checked in every case. Default: `json_schema`.'
                          enum:
                          - json_schema
                          - json_object
                          - text
                          type: string
                        secretRef:
                          description: The API key. Without a cluster, it is read
                            from the environment variable that `key` names.
                          properties:
                            key:
                              description: The key in that object.
                              maxLength: 253
                              minLength: 1
                              type: string
                            name:
                              description: The name of the object, in the same namespace.
                              maxLength: 253
                              minLength: 1
                              type: string
                          required:
                          - name
                          - key
                          type: object
                        seed:
                          description: 'The sampling seed of the first trial and vote.
                            Each further one adds 1. Default: none is sent.'
                          maximum: 1000000000
                          minimum: 0
                          type: integer
                        temperature:
                          description: 'Default: the endpoint''s.'
                          maximum: 2
                          minimum: 0
                          type: number
                        vision:
                          description: 'As a judge, it is also shown top-down frames.
                            Default: `false`.'
                          type: boolean
                      required:
                      - baseURL
                      - name
                      type: object
                    name:
                      description: The name that reports use.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?$
                      type: string
                    votes:
                      description: 'How often the model is asked. A criterion needs
                        a majority. Default: 1.'
                      maximum: 15
                      minimum: 1
                      type: integer
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: 'set exactly one of: model, container'
                    rule: '(has(self.model) ? 1 : 0) + (has(self.container) ? 1 :
                      0) == 1'
                  - message: votes is valid only with model
                    rule: '!has(self.votes) || (has(self.model) ? 1 : 0) >= 1'
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              keepFailed:
                description: 'Keeps the worlds of the first plays that fail, up to
                  this many, for `labfleet reopen`. Default: 0.'
                maximum: 100
                minimum: 0
                type: integer
              lab:
                description: Play on this lab, one scenario after another.
                maxLength: 63
                pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                type: string
              only:
                description: Play only these scenarios, as `labfleet apply --scenario`
                  does. If any is left out, no judge runs, and a pass is `Inconclusive`
                  with the reason `SelectionPassed`.
                items:
                  maxLength: 63
                  pattern: ^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?$
                  type: string
                maxItems: 64
                minItems: 1
                type: array
              parallelism:
                description: 'How many scenarios play at once on a fleet. A change
                  starts no new attempt. Default: 2, or 500 for an environment.'
                maximum: 500
                minimum: 1
                type: integer
              passRate:
                description: 'The fraction of a variant''s trials that has to pass.
                  Default: 1.'
                exclusiveMinimum: true
                maximum: 1
                minimum: 0
                type: number
              players:
                description: Carpet players, which spawn after `setup`.
                items:
                  properties:
                    at:
                      description: Where it spawns, as x, y and z.
                      items:
                        type: number
                      maxItems: 3
                      minItems: 3
                      type: array
                    facing:
                      description: 'Its yaw and pitch. Default: south and level.'
                      items:
                        type: number
                      maxItems: 2
                      minItems: 2
                      type: array
                    gamemode:
                      description: 'Default: `survival`.'
                      enum:
                      - survival
                      - adventure
                      - creative
                      type: string
                    name:
                      description: Its name in the game.
                      maxLength: 16
                      pattern: ^[A-Za-z0-9_]{1,16}$
                      type: string
                    setup:
                      description: Operator steps that run once all players have spawned.
                      items:
                        properties:
                          allowFailure:
                            description: '`true` continues when the game reports that
                              `run` failed. A syntax error still fails the step.'
                            type: boolean
                          assert:
                            description: A condition that has to hold now, in the
                              syntax of `execute`.
                            maxLength: 1400
                            not:
                              pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^|
                                )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless)
                                (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation((
                                [^ ]+){3})?))$|(^| run )function$
                            pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                            type: string
                          do:
                            description: A Carpet action. It takes effect on the next
                              tick.
                            maxLength: 100
                            pattern: ^(use|attack|jump|drop|dropStack|swapHands|move|look|turn|hotbar|sneak|unsneak|sprint|unsprint|mount|dismount|stop)(
                              [-~^.a-z0-9 ]+)?$
                            type: string
                          equals:
                            description: The whole reply to `run`. Leading and trailing
                              white space is ignored.
                            maxLength: 4096
                            type: string
                          expect:
                            description: 'Text that the reply to `run` has to contain,
                              as whole tokens: `2` is not found in `20`.'
                            maxLength: 4096
                            minLength: 1
                            type: string
                          expectChat:
                            description: Text that a chat line has to contain, as
                              whole tokens, such as `[title to bot] You win`. It searches
                              the lines since the scenario's first action, and before
                              that action also those of the setup.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          expectLog:
                            description: Text that a console line has to contain,
                              as whole tokens. It searches the lines since the scenario's
                              first action, and before that action also those of the
                              server's start and the setup.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          matches:
                            description: A JavaScript regular expression that has
                              to match in the reply to `run`.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          measure:
                            description: Run ticks, and record their mean duration.
                              Not in a `setup`.
                            properties:
                              maxMspt:
                                description: The step fails if the mean milliseconds
                                  per tick exceed this.
                                exclusiveMinimum: true
                                minimum: 0
                                type: number
                              ticks:
                                description: The number of ticks to measure.
                                maximum: 1000000
                                minimum: 1
                                type: integer
                              warmupTicks:
                                description: 'The number of ticks that run first and
                                  are not measured. Default: `ticks`, but at most
                                  1000.'
                                maximum: 1000000
                                minimum: 0
                                type: integer
                            required:
                            - ticks
                            type: object
                          observe:
                            description: Query the game state, and record the result.
                            properties:
                              among:
                                description: 'The candidate block ids, since the game
                                  can only test for a given id. Default: common blocks.'
                                items:
                                  maxLength: 200
                                  pattern: ^[^ ]+$
                                  type: string
                                maxItems: 64
                                type: array
                              block:
                                description: Which block is at this position.
                                items:
                                  type: integer
                                maxItems: 3
                                minItems: 3
                                type: array
                              chat:
                                description: The chat lines, including `tellraw` and
                                  `title` text.
                                type: boolean
                              data:
                                description: NBT, selected by the arguments of `data
                                  get`.
                                maxLength: 1000
                                pattern: '^(entity|block|storage) '
                                type: string
                              entities:
                                description: The names and positions of the entities
                                  that a selector finds.
                                maxLength: 1000
                                not:
                                  pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^|
                                    )((if|unless|result|success) score( [^ ]+ [^ ]+
                                    [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard
                                    players (set|add|remove|get|reset|enable|operation((
                                    [^ ]+){3})?))$|(^| run )function$
                                pattern: ^@
                                type: string
                              score:
                                description: A score, as holder and objective.
                                maxLength: 300
                                pattern: ^[^ ]+ [^ ]+$
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: 'set exactly one of: score, block, entities,
                                data, chat'
                              rule: '(has(self.score) ? 1 : 0) + (has(self.block)
                                ? 1 : 0) + (has(self.entities) ? 1 : 0) + (has(self.data)
                                ? 1 : 0) + (has(self.chat) ? 1 : 0) == 1'
                            - message: among is valid only with block
                              rule: '!has(self.among) || (has(self.block) ? 1 : 0)
                                >= 1'
                          player:
                            description: 'The player that acts. Default: the first
                              of `players`.'
                            maxLength: 16
                            pattern: ^[A-Za-z0-9_]{1,16}$
                            type: string
                          run:
                            description: An operator command. It fails when the game
                              reports a failure, unless the reply meets an expectation
                              or the requested state already holds. Only in a `setup`,
                              or with genre `test`.
                            maxLength: 1446
                            minLength: 1
                            not:
                              pattern: '[\r\n]|(^| )((if|unless|result|success) score(
                                [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^
                                ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation((
                                [^ ]+){3})?))$|(^| run )function$'
                            type: string
                          step:
                            description: Run exactly this many ticks, as fast as the
                              server can.
                            maximum: 1000000
                            minimum: 1
                            type: integer
                          ticks:
                            description: 'The timeout of `until`, in ticks. Default:
                              200.'
                            maximum: 1000000
                            minimum: 1
                            type: integer
                          trigger:
                            description: What the player types after `/trigger`.
                            maxLength: 100
                            pattern: ^[A-Za-z0-9_.+-]+( (set|add) -?[0-9]+)?$
                            type: string
                          until:
                            description: Run one tick at a time until this holds.
                            maxLength: 1400
                            not:
                              pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^|
                                )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless)
                                (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation((
                                [^ ]+){3})?))$|(^| run )function$
                            pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: 'set exactly one of: run, step, assert, until,
                            do, trigger, observe, expectLog, expectChat, measure'
                          rule: '(has(self.run) ? 1 : 0) + (has(self.step) ? 1 : 0)
                            + (has(self.assert) ? 1 : 0) + (has(self.until) ? 1 :
                            0) + (has(self.do) ? 1 : 0) + (has(self.trigger) ? 1 :
                            0) + (has(self.observe) ? 1 : 0) + (has(self.expectLog)
                            ? 1 : 0) + (has(self.expectChat) ? 1 : 0) + (has(self.measure)
                            ? 1 : 0) == 1'
                        - message: expect is valid only with run
                          rule: '!has(self.expect) || (has(self.run) ? 1 : 0) >= 1'
                        - message: equals is valid only with run
                          rule: '!has(self.equals) || (has(self.run) ? 1 : 0) >= 1'
                        - message: matches is valid only with run
                          rule: '!has(self.matches) || (has(self.run) ? 1 : 0) >=
                            1'
                        - message: allowFailure is valid only with run
                          rule: '!has(self.allowFailure) || (has(self.run) ? 1 : 0)
                            >= 1'
                        - message: ticks is valid only with until
                          rule: '!has(self.ticks) || (has(self.until) ? 1 : 0) >=
                            1'
                        - message: player is valid only with do or trigger
                          rule: '!has(self.player) || (has(self.do) ? 1 : 0) + (has(self.trigger)
                            ? 1 : 0) >= 1'
                      maxItems: 1000
                      type: array
                  required:
                  - name
                  - at
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              priority:
                description: 'On a cluster, a playtest with a higher value gets the
                  namespace''s free capacity first. A change starts no new attempt.
                  Default: 0.'
                maximum: 1000
                minimum: -1000
                type: integer
              rerun:
                description: A new value starts a new attempt.
                x-kubernetes-int-or-string: true
              reset:
                description: 'With `lab`: each attempt and trial after the first gets
                  a new JVM and the same starting world. `false` plays on the lab
                  as it is. Default: `true`.'
                type: boolean
              rights:
                description: What the evidence may be used for.
                properties:
                  training:
                    description: 'Models may be trained on the evidence. Default:
                      `false`.'
                    type: boolean
                type: object
              scenarios:
                description: The scenarios to play.
                items:
                  properties:
                    agent:
                      description: A model that plays with tools.
                      properties:
                        allow:
                          description: 'The tools that it has. Default: all that the
                            genre permits.'
                          items:
                            enum:
                            - act
                            - trigger
                            - step
                            - check
                            - observe
                            - run
                            - recipes
                            - finish
                            type: string
                          maxItems: 8
                          type: array
                        deny:
                          description: Tools that it does not have, whatever `allow`
                            says.
                          items:
                            enum:
                            - act
                            - trigger
                            - step
                            - check
                            - observe
                            - run
                            - recipes
                            - finish
                            type: string
                          maxItems: 8
                          type: array
                        goal:
                          description: 'The agent''s goal. Default: to reach the scenario''s
                            ending.'
                          maxLength: 16384
                          type: string
                        historyCharacters:
                          description: 'The maximum length of the history in a prompt.
                            The oldest turns are omitted first. Default: 120,000,
                            which is roughly 40,000 tokens.'
                          maximum: 10000000
                          minimum: 1000
                          type: integer
                        model:
                          description: The model that plays.
                          properties:
                            baseURL:
                              description: An OpenAI-compatible endpoint, up to `/chat/completions`.
                                There is no default.
                              maxLength: 2048
                              pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                              type: string
                            extraBody:
                              additionalProperties:
                                x-kubernetes-preserve-unknown-fields: true
                              description: Further fields of each request, such as
                                `reasoning_effort`. Fields that labfleet sets are
                                rejected.
                              type: object
                            limitField:
                              description: 'The request field for `maxOutputTokens`.
                                Default: `max_completion_tokens`.'
                              enum:
                              - max_completion_tokens
                              - max_tokens
                              type: string
                            maxOutputTokens:
                              description: 'For one reply, reasoning included. Default:
                                8192.'
                              maximum: 1000000
                              minimum: 1
                              type: integer
                            name:
                              description: The model's name at the endpoint.
                              maxLength: 256
                              minLength: 1
                              type: string
                            price:
                              description: In the currency of `budget.money`, which
                                needs it.
                              properties:
                                input:
                                  description: For a million prompt tokens.
                                  minimum: 0
                                  type: number
                                output:
                                  description: For a million completion tokens.
                                  minimum: 0
                                  type: number
                              required:
                              - input
                              - output
                              type: object
                            responseFormat:
                              description: 'How a judge is asked for JSON. The answer
                                is checked in every case. Default: `json_schema`.'
                              enum:
                              - json_schema
                              - json_object
                              - text
                              type: string
                            secretRef:
                              description: The API key. Without a cluster, it is read
                                from the environment variable that `key` names.
                              properties:
                                key:
                                  description: The key in that object.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                                name:
                                  description: The name of the object, in the same
                                    namespace.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              - key
                              type: object
                            seed:
                              description: 'The sampling seed of the first trial and
                                vote. Each further one adds 1. Default: none is sent.'
                              maximum: 1000000000
                              minimum: 0
                              type: integer
                            temperature:
                              description: 'Default: the endpoint''s.'
                              maximum: 2
                              minimum: 0
                              type: number
                            vision:
                              description: 'As a judge, it is also shown top-down
                                frames. Default: `false`.'
                              type: boolean
                          required:
                          - baseURL
                          - name
                          type: object
                      required:
                      - model
                      type: object
                    ending:
                      description: Which of `endings` it has to reach.
                      enum:
                      - win
                      - lose
                      type: string
                    environment:
                      description: A client of `createEnvironment` chooses the steps,
                        and each of its episodes is a trial.
                      properties:
                        clientTimeout:
                          description: 'The time without a heartbeat from the client
                            after which an episode''s lab is released. Default: `2m`.'
                          maxLength: 24
                          pattern: ^([0-9]{1,5}[dhms]){1,4}$
                          type: string
                        customReward:
                          description: 'The client computes the reward of each action.
                            Default: `false`.'
                          type: boolean
                        maxTicks:
                          description: 'The number of ticks after which an episode
                            is truncated. Default: 6000.'
                          maximum: 1000000
                          minimum: 1
                          type: integer
                      type: object
                    gametest:
                      description: Runs Fabric GameTests and PackTest functions, on
                        a GameTest server with the lab's mods and data packs.
                      properties:
                        filter:
                          description: 'The ids of the tests to run, with `*` and
                            `?` as wildcards. Default: all tests.'
                          maxLength: 200
                          pattern: ^[a-z0-9_.*?-]+:[a-z0-9_./*?-]+$
                          type: string
                        mods:
                          description: Mods that only the tests need, such as a jar
                            of tests or PackTest. They merge by name with the lab's.
                          items:
                            properties:
                              configMap:
                                description: A file in a ConfigMap, of 1 MiB at most.
                                properties:
                                  key:
                                    description: The key in that object.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                  name:
                                    description: The name of the object, in the same
                                      namespace.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                required:
                                - name
                                - key
                                type: object
                              modrinth:
                                description: A Modrinth project, by slug or id.
                                maxLength: 64
                                pattern: ^[A-Za-z0-9_-][A-Za-z0-9._+-]*$
                                type: string
                              multiple:
                                description: Takes every jar that the glob in `path`
                                  matches. A directory as `path` does so without this
                                  field.
                                type: boolean
                              name:
                                description: 'The file name in the lab, and what a
                                  variant replaces. Default: from the source.'
                                maxLength: 200
                                pattern: ^[^./\\:*?"<>|\r\n][^/\\:*?"<>|\r\n]*$
                                type: string
                              optional:
                                description: Skips a jar that is client-only, or whose
                                  mod id another entry or the modpack provides.
                                type: boolean
                              path:
                                description: A local path, which `labfleet apply`
                                  uploads. It may be a glob with one match.
                                maxLength: 4096
                                minLength: 1
                                type: string
                              refresh:
                                description: A new value fetches this one again.
                                x-kubernetes-int-or-string: true
                              secretRef:
                                description: The `Authorization` header for `url`;
                                  a lone token is sent as a bearer token. Without
                                  a cluster, it is read from the environment variable
                                  that `key` names.
                                properties:
                                  key:
                                    description: The key in that object.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                  name:
                                    description: The name of the object, in the same
                                      namespace.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                required:
                                - name
                                - key
                                type: object
                              sha256:
                                description: Pins the content. Alone, it names a file
                                  that `labfleet push` uploaded.
                                maxLength: 71
                                pattern: ^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$
                                type: string
                              url:
                                description: A file to download.
                                maxLength: 2048
                                pattern: ^https?:\/\/[^/@ ]+(\/.*)?$
                                type: string
                              version:
                                description: 'Its version number or id. Default: the
                                  newest release for this game.'
                                maxLength: 128
                                minLength: 1
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: 'set at most one of: modrinth, url, configMap,
                                path'
                              rule: '(has(self.modrinth) ? 1 : 0) + (has(self.url)
                                ? 1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.path)
                                ? 1 : 0) <= 1'
                            - message: 'set at least one of: modrinth, url, configMap,
                                path, sha256'
                              rule: '(has(self.modrinth) ? 1 : 0) + (has(self.url)
                                ? 1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.path)
                                ? 1 : 0) + (has(self.sha256) ? 1 : 0) >= 1'
                            - message: version is valid only with modrinth
                              rule: '!has(self.version) || (has(self.modrinth) ? 1
                                : 0) >= 1'
                            - message: secretRef is valid only with url
                              rule: '!has(self.secretRef) || (has(self.url) ? 1 :
                                0) >= 1'
                            - message: 'a cluster cannot read path: use `labfleet
                                apply`, or url, configMap, or the sha256 that `labfleet
                                push` prints'
                              rule: '!has(self.path)'
                          maxItems: 16
                          type: array
                      type: object
                    name:
                      description: The name that reports use.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?$
                      type: string
                    script:
                      description: 'TypeScript against `labfleet/scenario`: the text,
                        or a source as for a mod.'
                      x-kubernetes-preserve-unknown-fields: true
                    setup:
                      description: Operator steps for this scenario alone. They run
                        after the players have spawned and been set up.
                      items:
                        properties:
                          allowFailure:
                            description: '`true` continues when the game reports that
                              `run` failed. A syntax error still fails the step.'
                            type: boolean
                          assert:
                            description: A condition that has to hold now, in the
                              syntax of `execute`.
                            maxLength: 1400
                            not:
                              pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^|
                                )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless)
                                (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation((
                                [^ ]+){3})?))$|(^| run )function$
                            pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                            type: string
                          do:
                            description: A Carpet action. It takes effect on the next
                              tick.
                            maxLength: 100
                            pattern: ^(use|attack|jump|drop|dropStack|swapHands|move|look|turn|hotbar|sneak|unsneak|sprint|unsprint|mount|dismount|stop)(
                              [-~^.a-z0-9 ]+)?$
                            type: string
                          equals:
                            description: The whole reply to `run`. Leading and trailing
                              white space is ignored.
                            maxLength: 4096
                            type: string
                          expect:
                            description: 'Text that the reply to `run` has to contain,
                              as whole tokens: `2` is not found in `20`.'
                            maxLength: 4096
                            minLength: 1
                            type: string
                          expectChat:
                            description: Text that a chat line has to contain, as
                              whole tokens, such as `[title to bot] You win`. It searches
                              the lines since the scenario's first action, and before
                              that action also those of the setup.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          expectLog:
                            description: Text that a console line has to contain,
                              as whole tokens. It searches the lines since the scenario's
                              first action, and before that action also those of the
                              server's start and the setup.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          matches:
                            description: A JavaScript regular expression that has
                              to match in the reply to `run`.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          measure:
                            description: Run ticks, and record their mean duration.
                              Not in a `setup`.
                            properties:
                              maxMspt:
                                description: The step fails if the mean milliseconds
                                  per tick exceed this.
                                exclusiveMinimum: true
                                minimum: 0
                                type: number
                              ticks:
                                description: The number of ticks to measure.
                                maximum: 1000000
                                minimum: 1
                                type: integer
                              warmupTicks:
                                description: 'The number of ticks that run first and
                                  are not measured. Default: `ticks`, but at most
                                  1000.'
                                maximum: 1000000
                                minimum: 0
                                type: integer
                            required:
                            - ticks
                            type: object
                          observe:
                            description: Query the game state, and record the result.
                            properties:
                              among:
                                description: 'The candidate block ids, since the game
                                  can only test for a given id. Default: common blocks.'
                                items:
                                  maxLength: 200
                                  pattern: ^[^ ]+$
                                  type: string
                                maxItems: 64
                                type: array
                              block:
                                description: Which block is at this position.
                                items:
                                  type: integer
                                maxItems: 3
                                minItems: 3
                                type: array
                              chat:
                                description: The chat lines, including `tellraw` and
                                  `title` text.
                                type: boolean
                              data:
                                description: NBT, selected by the arguments of `data
                                  get`.
                                maxLength: 1000
                                pattern: '^(entity|block|storage) '
                                type: string
                              entities:
                                description: The names and positions of the entities
                                  that a selector finds.
                                maxLength: 1000
                                not:
                                  pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^|
                                    )((if|unless|result|success) score( [^ ]+ [^ ]+
                                    [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard
                                    players (set|add|remove|get|reset|enable|operation((
                                    [^ ]+){3})?))$|(^| run )function$
                                pattern: ^@
                                type: string
                              score:
                                description: A score, as holder and objective.
                                maxLength: 300
                                pattern: ^[^ ]+ [^ ]+$
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: 'set exactly one of: score, block, entities,
                                data, chat'
                              rule: '(has(self.score) ? 1 : 0) + (has(self.block)
                                ? 1 : 0) + (has(self.entities) ? 1 : 0) + (has(self.data)
                                ? 1 : 0) + (has(self.chat) ? 1 : 0) == 1'
                            - message: among is valid only with block
                              rule: '!has(self.among) || (has(self.block) ? 1 : 0)
                                >= 1'
                          player:
                            description: 'The player that acts. Default: the first
                              of `players`.'
                            maxLength: 16
                            pattern: ^[A-Za-z0-9_]{1,16}$
                            type: string
                          run:
                            description: An operator command. It fails when the game
                              reports a failure, unless the reply meets an expectation
                              or the requested state already holds. Only in a `setup`,
                              or with genre `test`.
                            maxLength: 1446
                            minLength: 1
                            not:
                              pattern: '[\r\n]|(^| )((if|unless|result|success) score(
                                [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^
                                ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation((
                                [^ ]+){3})?))$|(^| run )function$'
                            type: string
                          step:
                            description: Run exactly this many ticks, as fast as the
                              server can.
                            maximum: 1000000
                            minimum: 1
                            type: integer
                          ticks:
                            description: 'The timeout of `until`, in ticks. Default:
                              200.'
                            maximum: 1000000
                            minimum: 1
                            type: integer
                          trigger:
                            description: What the player types after `/trigger`.
                            maxLength: 100
                            pattern: ^[A-Za-z0-9_.+-]+( (set|add) -?[0-9]+)?$
                            type: string
                          until:
                            description: Run one tick at a time until this holds.
                            maxLength: 1400
                            not:
                              pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^|
                                )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless)
                                (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation((
                                [^ ]+){3})?))$|(^| run )function$
                            pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: 'set exactly one of: run, step, assert, until,
                            do, trigger, observe, expectLog, expectChat, measure'
                          rule: '(has(self.run) ? 1 : 0) + (has(self.step) ? 1 : 0)
                            + (has(self.assert) ? 1 : 0) + (has(self.until) ? 1 :
                            0) + (has(self.do) ? 1 : 0) + (has(self.trigger) ? 1 :
                            0) + (has(self.observe) ? 1 : 0) + (has(self.expectLog)
                            ? 1 : 0) + (has(self.expectChat) ? 1 : 0) + (has(self.measure)
                            ? 1 : 0) == 1'
                        - message: expect is valid only with run
                          rule: '!has(self.expect) || (has(self.run) ? 1 : 0) >= 1'
                        - message: equals is valid only with run
                          rule: '!has(self.equals) || (has(self.run) ? 1 : 0) >= 1'
                        - message: matches is valid only with run
                          rule: '!has(self.matches) || (has(self.run) ? 1 : 0) >=
                            1'
                        - message: allowFailure is valid only with run
                          rule: '!has(self.allowFailure) || (has(self.run) ? 1 : 0)
                            >= 1'
                        - message: ticks is valid only with until
                          rule: '!has(self.ticks) || (has(self.until) ? 1 : 0) >=
                            1'
                        - message: player is valid only with do or trigger
                          rule: '!has(self.player) || (has(self.do) ? 1 : 0) + (has(self.trigger)
                            ? 1 : 0) >= 1'
                      maxItems: 1000
                      type: array
                    steps:
                      description: What to do and check, in order.
                      items:
                        properties:
                          allowFailure:
                            description: '`true` continues when the game reports that
                              `run` failed. A syntax error still fails the step.'
                            type: boolean
                          assert:
                            description: A condition that has to hold now, in the
                              syntax of `execute`.
                            maxLength: 1400
                            not:
                              pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^|
                                )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless)
                                (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation((
                                [^ ]+){3})?))$|(^| run )function$
                            pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                            type: string
                          do:
                            description: A Carpet action. It takes effect on the next
                              tick.
                            maxLength: 100
                            pattern: ^(use|attack|jump|drop|dropStack|swapHands|move|look|turn|hotbar|sneak|unsneak|sprint|unsprint|mount|dismount|stop)(
                              [-~^.a-z0-9 ]+)?$
                            type: string
                          equals:
                            description: The whole reply to `run`. Leading and trailing
                              white space is ignored.
                            maxLength: 4096
                            type: string
                          expect:
                            description: 'Text that the reply to `run` has to contain,
                              as whole tokens: `2` is not found in `20`.'
                            maxLength: 4096
                            minLength: 1
                            type: string
                          expectChat:
                            description: Text that a chat line has to contain, as
                              whole tokens, such as `[title to bot] You win`. It searches
                              the lines since the scenario's first action, and before
                              that action also those of the setup.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          expectLog:
                            description: Text that a console line has to contain,
                              as whole tokens. It searches the lines since the scenario's
                              first action, and before that action also those of the
                              server's start and the setup.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          matches:
                            description: A JavaScript regular expression that has
                              to match in the reply to `run`.
                            maxLength: 4096
                            minLength: 1
                            type: string
                          measure:
                            description: Run ticks, and record their mean duration.
                              Not in a `setup`.
                            properties:
                              maxMspt:
                                description: The step fails if the mean milliseconds
                                  per tick exceed this.
                                exclusiveMinimum: true
                                minimum: 0
                                type: number
                              ticks:
                                description: The number of ticks to measure.
                                maximum: 1000000
                                minimum: 1
                                type: integer
                              warmupTicks:
                                description: 'The number of ticks that run first and
                                  are not measured. Default: `ticks`, but at most
                                  1000.'
                                maximum: 1000000
                                minimum: 0
                                type: integer
                            required:
                            - ticks
                            type: object
                          observe:
                            description: Query the game state, and record the result.
                            properties:
                              among:
                                description: 'The candidate block ids, since the game
                                  can only test for a given id. Default: common blocks.'
                                items:
                                  maxLength: 200
                                  pattern: ^[^ ]+$
                                  type: string
                                maxItems: 64
                                type: array
                              block:
                                description: Which block is at this position.
                                items:
                                  type: integer
                                maxItems: 3
                                minItems: 3
                                type: array
                              chat:
                                description: The chat lines, including `tellraw` and
                                  `title` text.
                                type: boolean
                              data:
                                description: NBT, selected by the arguments of `data
                                  get`.
                                maxLength: 1000
                                pattern: '^(entity|block|storage) '
                                type: string
                              entities:
                                description: The names and positions of the entities
                                  that a selector finds.
                                maxLength: 1000
                                not:
                                  pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^|
                                    )((if|unless|result|success) score( [^ ]+ [^ ]+
                                    [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard
                                    players (set|add|remove|get|reset|enable|operation((
                                    [^ ]+){3})?))$|(^| run )function$
                                pattern: ^@
                                type: string
                              score:
                                description: A score, as holder and objective.
                                maxLength: 300
                                pattern: ^[^ ]+ [^ ]+$
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: 'set exactly one of: score, block, entities,
                                data, chat'
                              rule: '(has(self.score) ? 1 : 0) + (has(self.block)
                                ? 1 : 0) + (has(self.entities) ? 1 : 0) + (has(self.data)
                                ? 1 : 0) + (has(self.chat) ? 1 : 0) == 1'
                            - message: among is valid only with block
                              rule: '!has(self.among) || (has(self.block) ? 1 : 0)
                                >= 1'
                          player:
                            description: 'The player that acts. Default: the first
                              of `players`.'
                            maxLength: 16
                            pattern: ^[A-Za-z0-9_]{1,16}$
                            type: string
                          run:
                            description: An operator command. It fails when the game
                              reports a failure, unless the reply meets an expectation
                              or the requested state already holds. Only in a `setup`,
                              or with genre `test`.
                            maxLength: 1446
                            minLength: 1
                            not:
                              pattern: '[\r\n]|(^| )((if|unless|result|success) score(
                                [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^
                                ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation((
                                [^ ]+){3})?))$|(^| run )function$'
                            type: string
                          step:
                            description: Run exactly this many ticks, as fast as the
                              server can.
                            maximum: 1000000
                            minimum: 1
                            type: integer
                          ticks:
                            description: 'The timeout of `until`, in ticks. Default:
                              200.'
                            maximum: 1000000
                            minimum: 1
                            type: integer
                          trigger:
                            description: What the player types after `/trigger`.
                            maxLength: 100
                            pattern: ^[A-Za-z0-9_.+-]+( (set|add) -?[0-9]+)?$
                            type: string
                          until:
                            description: Run one tick at a time until this holds.
                            maxLength: 1400
                            not:
                              pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^|
                                )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless)
                                (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation((
                                [^ ]+){3})?))$|(^| run )function$
                            pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: 'set exactly one of: run, step, assert, until,
                            do, trigger, observe, expectLog, expectChat, measure'
                          rule: '(has(self.run) ? 1 : 0) + (has(self.step) ? 1 : 0)
                            + (has(self.assert) ? 1 : 0) + (has(self.until) ? 1 :
                            0) + (has(self.do) ? 1 : 0) + (has(self.trigger) ? 1 :
                            0) + (has(self.observe) ? 1 : 0) + (has(self.expectLog)
                            ? 1 : 0) + (has(self.expectChat) ? 1 : 0) + (has(self.measure)
                            ? 1 : 0) == 1'
                        - message: expect is valid only with run
                          rule: '!has(self.expect) || (has(self.run) ? 1 : 0) >= 1'
                        - message: equals is valid only with run
                          rule: '!has(self.equals) || (has(self.run) ? 1 : 0) >= 1'
                        - message: matches is valid only with run
                          rule: '!has(self.matches) || (has(self.run) ? 1 : 0) >=
                            1'
                        - message: allowFailure is valid only with run
                          rule: '!has(self.allowFailure) || (has(self.run) ? 1 : 0)
                            >= 1'
                        - message: ticks is valid only with until
                          rule: '!has(self.ticks) || (has(self.until) ? 1 : 0) >=
                            1'
                        - message: player is valid only with do or trigger
                          rule: '!has(self.player) || (has(self.do) ? 1 : 0) + (has(self.trigger)
                            ? 1 : 0) >= 1'
                      maxItems: 1000
                      minItems: 1
                      type: array
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: 'set exactly one of: steps, script, agent, gametest,
                      environment'
                    rule: '(has(self.steps) ? 1 : 0) + (has(self.agent) ? 1 : 0) +
                      (has(self.gametest) ? 1 : 0) + (has(self.environment) ? 1 :
                      0) <= 1'
                  - message: a GameTest server accepts no commands, so a scenario
                      with `gametest` cannot have `setup` or `ending`
                    rule: '!has(self.gametest) || !(has(self.setup) || has(self.ending))'
                  - message: the names idle-control and idle-control.* are reserved
                      for the scenarios that labfleet adds
                    rule: self.name != 'idle-control' && !self.name.startsWith('idle-control.')
                maxItems: 64
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              setup:
                description: Operator steps before each scenario, kept apart from
                  play.
                items:
                  properties:
                    allowFailure:
                      description: '`true` continues when the game reports that `run`
                        failed. A syntax error still fails the step.'
                      type: boolean
                    assert:
                      description: A condition that has to hold now, in the syntax
                        of `execute`.
                      maxLength: 1400
                      not:
                        pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^|
                          )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless)
                          (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation((
                          [^ ]+){3})?))$|(^| run )function$
                      pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                      type: string
                    do:
                      description: A Carpet action. It takes effect on the next tick.
                      maxLength: 100
                      pattern: ^(use|attack|jump|drop|dropStack|swapHands|move|look|turn|hotbar|sneak|unsneak|sprint|unsprint|mount|dismount|stop)(
                        [-~^.a-z0-9 ]+)?$
                      type: string
                    equals:
                      description: The whole reply to `run`. Leading and trailing
                        white space is ignored.
                      maxLength: 4096
                      type: string
                    expect:
                      description: 'Text that the reply to `run` has to contain, as
                        whole tokens: `2` is not found in `20`.'
                      maxLength: 4096
                      minLength: 1
                      type: string
                    expectChat:
                      description: Text that a chat line has to contain, as whole
                        tokens, such as `[title to bot] You win`. It searches the
                        lines since the scenario's first action, and before that action
                        also those of the setup.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    expectLog:
                      description: Text that a console line has to contain, as whole
                        tokens. It searches the lines since the scenario's first action,
                        and before that action also those of the server's start and
                        the setup.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    matches:
                      description: A JavaScript regular expression that has to match
                        in the reply to `run`.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    measure:
                      description: Run ticks, and record their mean duration. Not
                        in a `setup`.
                      properties:
                        maxMspt:
                          description: The step fails if the mean milliseconds per
                            tick exceed this.
                          exclusiveMinimum: true
                          minimum: 0
                          type: number
                        ticks:
                          description: The number of ticks to measure.
                          maximum: 1000000
                          minimum: 1
                          type: integer
                        warmupTicks:
                          description: 'The number of ticks that run first and are
                            not measured. Default: `ticks`, but at most 1000.'
                          maximum: 1000000
                          minimum: 0
                          type: integer
                      required:
                      - ticks
                      type: object
                    observe:
                      description: Query the game state, and record the result.
                      properties:
                        among:
                          description: 'The candidate block ids, since the game can
                            only test for a given id. Default: common blocks.'
                          items:
                            maxLength: 200
                            pattern: ^[^ ]+$
                            type: string
                          maxItems: 64
                          type: array
                        block:
                          description: Which block is at this position.
                          items:
                            type: integer
                          maxItems: 3
                          minItems: 3
                          type: array
                        chat:
                          description: The chat lines, including `tellraw` and `title`
                            text.
                          type: boolean
                        data:
                          description: NBT, selected by the arguments of `data get`.
                          maxLength: 1000
                          pattern: '^(entity|block|storage) '
                          type: string
                        entities:
                          description: The names and positions of the entities that
                            a selector finds.
                          maxLength: 1000
                          not:
                            pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^|
                              )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless)
                              (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation((
                              [^ ]+){3})?))$|(^| run )function$
                          pattern: ^@
                          type: string
                        score:
                          description: A score, as holder and objective.
                          maxLength: 300
                          pattern: ^[^ ]+ [^ ]+$
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: 'set exactly one of: score, block, entities, data,
                          chat'
                        rule: '(has(self.score) ? 1 : 0) + (has(self.block) ? 1 :
                          0) + (has(self.entities) ? 1 : 0) + (has(self.data) ? 1
                          : 0) + (has(self.chat) ? 1 : 0) == 1'
                      - message: among is valid only with block
                        rule: '!has(self.among) || (has(self.block) ? 1 : 0) >= 1'
                    player:
                      description: 'The player that acts. Default: the first of `players`.'
                      maxLength: 16
                      pattern: ^[A-Za-z0-9_]{1,16}$
                      type: string
                    run:
                      description: An operator command. It fails when the game reports
                        a failure, unless the reply meets an expectation or the requested
                        state already holds. Only in a `setup`, or with genre `test`.
                      maxLength: 1446
                      minLength: 1
                      not:
                        pattern: '[\r\n]|(^| )((if|unless|result|success) score( [^
                          ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard
                          players (set|add|remove|get|reset|enable|operation(( [^
                          ]+){3})?))$|(^| run )function$'
                      type: string
                    step:
                      description: Run exactly this many ticks, as fast as the server
                        can.
                      maximum: 1000000
                      minimum: 1
                      type: integer
                    ticks:
                      description: 'The timeout of `until`, in ticks. Default: 200.'
                      maximum: 1000000
                      minimum: 1
                      type: integer
                    trigger:
                      description: What the player types after `/trigger`.
                      maxLength: 100
                      pattern: ^[A-Za-z0-9_.+-]+( (set|add) -?[0-9]+)?$
                      type: string
                    until:
                      description: Run one tick at a time until this holds.
                      maxLength: 1400
                      not:
                        pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^|
                          )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless)
                          (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation((
                          [^ ]+){3})?))$|(^| run )function$
                      pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - message: 'set exactly one of: run, step, assert, until, do, trigger,
                      observe, expectLog, expectChat, measure'
                    rule: '(has(self.run) ? 1 : 0) + (has(self.step) ? 1 : 0) + (has(self.assert)
                      ? 1 : 0) + (has(self.until) ? 1 : 0) + (has(self.do) ? 1 : 0)
                      + (has(self.trigger) ? 1 : 0) + (has(self.observe) ? 1 : 0)
                      + (has(self.expectLog) ? 1 : 0) + (has(self.expectChat) ? 1
                      : 0) + (has(self.measure) ? 1 : 0) == 1'
                  - message: expect is valid only with run
                    rule: '!has(self.expect) || (has(self.run) ? 1 : 0) >= 1'
                  - message: equals is valid only with run
                    rule: '!has(self.equals) || (has(self.run) ? 1 : 0) >= 1'
                  - message: matches is valid only with run
                    rule: '!has(self.matches) || (has(self.run) ? 1 : 0) >= 1'
                  - message: allowFailure is valid only with run
                    rule: '!has(self.allowFailure) || (has(self.run) ? 1 : 0) >= 1'
                  - message: ticks is valid only with until
                    rule: '!has(self.ticks) || (has(self.until) ? 1 : 0) >= 1'
                  - message: player is valid only with do or trigger
                    rule: '!has(self.player) || (has(self.do) ? 1 : 0) + (has(self.trigger)
                      ? 1 : 0) >= 1'
                maxItems: 1000
                type: array
              started:
                description: Holds once play has begun. Until then, nothing counts
                  against the subject.
                maxLength: 1400
                not:
                  pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^| )((if|unless|result|success)
                    score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless) (block|biome)( [^ ]+){3}|scoreboard
                    players (set|add|remove|get|reset|enable|operation(( [^ ]+){3})?))$|(^|
                    run )function$
                pattern: ^(if|unless|as|at|positioned|in) +[^ ]+ +[^ ]
                type: string
              subject:
                description: 'The mods and data packs under test, by id or name. Each
                  has to be loaded. Default: all but Fabric API and Carpet.'
                items:
                  maxLength: 200
                  minLength: 1
                  type: string
                maxItems: 200
                type: array
              suspend:
                description: 'With `true`, running plays finish and no new play or
                  judge starts. A change starts no new attempt. Default: `false`.'
                type: boolean
              trials:
                description: 'For each variant. Default: 5 on a fleet, 1 on a lab.'
                maximum: 1000
                minimum: 1
                type: integer
              watch:
                description: What to record after every step, beside chat and where
                  the players are.
                items:
                  properties:
                    among:
                      description: 'The candidate block ids, since the game can only
                        test for a given id. Default: common blocks.'
                      items:
                        maxLength: 200
                        pattern: ^[^ ]+$
                        type: string
                      maxItems: 64
                      type: array
                    block:
                      description: Which block is at this position.
                      items:
                        type: integer
                      maxItems: 3
                      minItems: 3
                      type: array
                    chat:
                      description: The chat lines, including `tellraw` and `title`
                        text.
                      type: boolean
                    data:
                      description: NBT, selected by the arguments of `data get`.
                      maxLength: 1000
                      pattern: '^(entity|block|storage) '
                      type: string
                    entities:
                      description: The names and positions of the entities that a
                        selector finds.
                      maxLength: 1000
                      not:
                        pattern: (^| )(run|store|function|summon)( |$)|[\r\n]|(^|
                          )((if|unless|result|success) score( [^ ]+ [^ ]+ [<>=]+)?|(if|unless)
                          (block|biome)( [^ ]+){3}|scoreboard players (set|add|remove|get|reset|enable|operation((
                          [^ ]+){3})?))$|(^| run )function$
                      pattern: ^@
                      type: string
                    score:
                      description: A score, as holder and objective.
                      maxLength: 300
                      pattern: ^[^ ]+ [^ ]+$
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - message: 'set exactly one of: score, block, entities, data, chat'
                    rule: '(has(self.score) ? 1 : 0) + (has(self.block) ? 1 : 0) +
                      (has(self.entities) ? 1 : 0) + (has(self.data) ? 1 : 0) + (has(self.chat)
                      ? 1 : 0) == 1'
                  - message: among is valid only with block
                    rule: '!has(self.among) || (has(self.block) ? 1 : 0) >= 1'
                maxItems: 32
                type: array
            required:
            - genre
            - scenarios
            type: object
            x-kubernetes-validations:
            - message: 'set exactly one of: lab, fleet'
              rule: '(has(self.lab) ? 1 : 0) + (has(self.fleet) ? 1 : 0) == 1'
            - message: each entry of `only` must be the name of a scenario
              rule: '!has(self.only) || self.only.all(n, self.scenarios.exists(s,
                s.name == n))'
            - message: a scenario with `environment` requires `fleet`, must be the
                only scenario, and cannot have `ending`
              rule: self.scenarios.all(s, !has(s.environment) || (has(self.fleet)
                && size(self.scenarios) == 1 && !has(s.ending)))
            - message: 'genres sandbox and game require `players`, `started` and `judges`.
                Set `judges: []` for no judges'
              rule: self.genre == 'test' || (has(self.players) && size(self.players)
                > 0 && has(self.started) && has(self.judges))
            - message: only genre test may `run` commands in a scenario, because a
                player has no operator permissions. Move them to `setup`
              rule: self.genre == 'test' || self.scenarios.all(s, !has(s.steps) ||
                s.steps.all(t, !has(t.run)))
            - message: a scenario with `gametest` requires genre test
              rule: self.genre == 'test' || self.scenarios.all(s, !has(s.gametest))
            - message: 'genre game requires `endings`, a scenario with `ending: win`
                and one with `ending: lose`'
              rule: self.genre != 'game' || (has(self.endings) && ['win', 'lose'].all(e,
                self.scenarios.exists(s, has(s.environment) || (has(s.ending) && s.ending
                == e))))
            - message: a scenario with `ending` requires `endings`
              rule: has(self.endings) || self.scenarios.all(s, !has(s.ending))
          status:
            default:
              observedGeneration: -1
              phase: Pending
            description: The observed state. Only the controller writes it.
            properties:
              activePlays:
                description: 'Plays that are admitted: they are playing, or their
                  labs are starting.'
                type: integer
              attempt:
                description: Counts from 1. Earlier attempts stay in the evidence.
                type: integer
              conditions:
                description: '`Ready`, and `Reconciling` or `Stalled` while either
                  holds, as kstatus reads them. A Lab also has `Verified`. A Playtest
                  is `Complete` with any verdict, and `Ready` only with a pass; it
                  has `Verified` only as `False`, when a request to rejudge was rejected.
                  `StoreAvailable` is present, as `False`, while an outage of the
                  store blocks the resource.'
                items:
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      type: string
                    message:
                      description: The human-readable cause.
                      type: string
                    observedGeneration:
                      description: The generation of the spec that the condition describes.
                      type: integer
                    reason:
                      description: The machine-readable cause, in one word.
                      type: string
                    status:
                      description: Whether the condition is true.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The condition type.
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              episodes:
                description: The requested episodes that have started.
                items:
                  properties:
                    lab:
                      description: The name of its lab, until it has finished.
                      type: string
                    outcome:
                      description: Set once it has finished.
                      properties:
                        blame:
                          description: The failure class. Absent if nothing failed.
                          type: string
                        message:
                          description: The cause, as a sentence.
                          type: string
                        reason:
                          description: The cause, as one word.
                          type: string
                      required:
                      - reason
                      - message
                      type: object
                    trial:
                      description: The episode's number.
                      type: integer
                  required:
                  - trial
                  type: object
                type: array
              eventCount:
                description: The length of the attempt's event stream. If the store
                  has fewer events, the verdict is `Error`.
                type: integer
              observedGeneration:
                description: The generation of the spec that this status describes.
                type: integer
              phase:
                description: The phase of the attempt.
                enum:
                - Pending
                - Running
                - Finished
                type: string
              progress:
                description: Finished trials and total trials, such as `2/5`.
                type: string
              queuePosition:
                description: The position among the namespace's playtests that have
                  waiting plays. The next to be admitted is 1.
                type: integer
              rejected:
                description: The variants that are Rejected, with commas between them.
                type: string
              rejudged:
                description: A fingerprint of the last `labfleet.dev/rejudge` annotation
                  that was acted on.
                type: string
              replacedWorld:
                description: The name of the snapshot that holds the lab's world from
                  before this attempt reset it.
                type: string
              revision:
                description: A fingerprint of the spec that the attempt plays.
                type: string
              spent:
                description: The total usage of agents and judges.
                properties:
                  money:
                    description: In the currency of the models' `price`.
                    type: number
                  tokens:
                    description: Input and output tokens.
                    type: integer
                required:
                - tokens
                - money
                type: object
              variants:
                description: The results of each variant.
                items:
                  properties:
                    baseline:
                      description: A key that changes with any hash behind these results.
                        Only results with equal keys are comparable.
                      type: string
                    failures:
                      additionalProperties:
                        type: integer
                      description: 'Failed trials, by failure class: `subject`, `driver`,
                        `infrastructure`, `judge`, `budget` or `unknown`.'
                      type: object
                    finished:
                      description: Trials that have a result.
                      type: integer
                    interval:
                      description: 'The 95% Wilson interval of its pass rate: two
                        numbers from 0 to 1.'
                      items:
                        type: number
                      type: array
                    name:
                      description: The variant's name.
                      type: string
                    passed:
                      description: Trials that every judge, if there is one, passed
                        too.
                      type: integer
                    passedGates:
                      description: Trials in which nothing failed in any scenario.
                      type: integer
                    reachedGates:
                      description: Trials in which every scenario was played, and
                        nothing but the subject failed.
                      type: integer
                    trials:
                      description: How many trials it gets.
                      type: integer
                    verdict:
                      description: Its verdict, once all its trials have finished.
                      enum:
                      - Accepted
                      - Passed
                      - Rejected
                      - Inconclusive
                      - Error
                      type: string
                  required:
                  - name
                  - trials
                  - finished
                  - reachedGates
                  - passedGates
                  - passed
                  type: object
                type: array
              verdict:
                description: The worst verdict of any variant.
                enum:
                - Accepted
                - Passed
                - Rejected
                - Inconclusive
                - Error
                type: string
              waitingPlays:
                description: Plays that `parallelism` allows, but that wait for a
                  limit or a quota.
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
# Source: labfleet/templates/rbac-controller.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: labfleet-controller
  labels:
    app.kubernetes.io/name: labfleet
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [labfleet.dev]
    resources: [labs, labfleets, labclaims, playtests]
    verbs: [get, list, watch, update, patch]
  - apiGroups: [labfleet.dev]
    resources: [labpolicies]
    verbs: [list, watch]
  # Under a quota, a play's lab and harness are admitted together.
  - apiGroups: [""]
    resources: [resourcequotas]
    verbs: [list, watch]
  # A LabFleet creates Labs, and a Playtest creates LabClaims.
  - apiGroups: [labfleet.dev]
    resources: [labs, labclaims]
    verbs: [create, delete]
  - apiGroups: [labfleet.dev]
    resources: [labs/status, labfleets/status, labclaims/status, playtests/status]
    verbs: [update, patch]
  - apiGroups: [labfleet.dev]
    resources: [labs/finalizers, labfleets/finalizers, labclaims/finalizers, playtests/finalizers]
    verbs: [update]
  # A lab runs as a Pod, and a scenario or a judge as a Job.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, delete]
  # For a Lab that sets `storage`.
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, create]
  # NetworkPolicies in each namespace that has labs restrict their traffic. `list` finds them after an upgrade.
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, list, create, patch]
  # One PodDisruptionBudget in each such namespace blocks the eviction of claimed labs.
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [create, patch]
  # For objects that a spec references by name. `list` is not granted.
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [get]
  # A namespace's UID distinguishes it from a deleted namespace of the same name, whose evidence it must not read.
  # The watch removes the metrics of a deleted namespace.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  # Evaluates a user's permissions on evidence and consoles.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  # The public keys that verify Pods' tokens, which avoids a TokenReview for each request.
  - nonResourceURLs: [/openid/v1/jwks]
    verbs: [get]
---
# Source: labfleet/templates/rbac-permissions.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: labfleet-evidence-pruner
  labels:
    app.kubernetes.io/name: labfleet
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [labfleet.dev]
    resources: [evidence]
    verbs: [delete]
---
# Source: labfleet/templates/rbac-permissions.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: labfleet-evidence-reader
  labels:
    app.kubernetes.io/name: labfleet
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [labfleet.dev]
    resources: [evidence]
    verbs: [get]
  # Commands find the current run or attempt in a resource's status.
  - apiGroups: [labfleet.dev]
    resources: [labs, labfleets, labclaims, playtests]
    verbs: [get, list, watch]
---
# Source: labfleet/templates/rbac-permissions.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: labfleet-evidence-writer
  labels:
    app.kubernetes.io/name: labfleet
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [labfleet.dev]
    resources: [evidence]
    verbs: [create]
---
# Source: labfleet/templates/rbac-permissions.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: labfleet-console
  labels:
    app.kubernetes.io/name: labfleet
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [labfleet.dev]
    resources: [labs/console]
    verbs: [create]
  # The command reads the lab's ports, and connects to its Pod.
  - apiGroups: [labfleet.dev]
    resources: [labs]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [pods/portforward]
    verbs: [get, create]
---
# Source: labfleet/templates/rbac-users.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: labfleet-view
  labels:
    app.kubernetes.io/name: labfleet
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [labfleet.dev]
    resources: [labs, labfleets, labclaims, playtests, labpolicies]
    verbs: [get, list, watch]
  - apiGroups: [labfleet.dev]
    resources: [labs/status, labfleets/status, labclaims/status, playtests/status, labfleets/scale]
    verbs: [get]
  - apiGroups: [labfleet.dev]
    resources: [evidence]
    verbs: [get]
---
# Source: labfleet/templates/rbac-users.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: labfleet-edit
  labels:
    app.kubernetes.io/name: labfleet
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [labfleet.dev]
    resources: [labs, labfleets, labclaims, playtests, labpolicies]
    verbs: [get, list, watch]
  - apiGroups: [labfleet.dev]
    resources: [labs/status, labfleets/status, labclaims/status, playtests/status, labfleets/scale]
    verbs: [get]
  - apiGroups: [labfleet.dev]
    resources: [evidence]
    verbs: [get, create, delete]
  - apiGroups: [labfleet.dev]
    resources: [labs/console]
    verbs: [create]
  - apiGroups: [labfleet.dev]
    resources: [labs, labfleets, labclaims, playtests]
    verbs: [create, update, patch, delete, deletecollection]
  - apiGroups: [labfleet.dev]
    resources: [labfleets/scale]
    verbs: [update, patch]
---
# Source: labfleet/templates/rbac-users.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: labfleet-admin
  labels:
    app.kubernetes.io/name: labfleet
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [labfleet.dev]
    resources: [labs, labfleets, labclaims, playtests, labpolicies]
    verbs: [get, list, watch]
  - apiGroups: [labfleet.dev]
    resources: [labs/status, labfleets/status, labclaims/status, playtests/status, labfleets/scale]
    verbs: [get]
  - apiGroups: [labfleet.dev]
    resources: [evidence]
    verbs: [get, create, delete]
  - apiGroups: [labfleet.dev]
    resources: [labs/console]
    verbs: [create]
  - apiGroups: [labfleet.dev]
    resources: [labs, labfleets, labclaims, playtests]
    verbs: [create, update, patch, delete, deletecollection]
  - apiGroups: [labfleet.dev]
    resources: [labfleets/scale]
    verbs: [update, patch]
---
# Source: labfleet/templates/rbac-controller.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: labfleet-controller
  labels:
    app.kubernetes.io/name: labfleet
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: labfleet-controller }
subjects:
  - { kind: ServiceAccount, name: labfleet, namespace: labfleet-system }
---
# Source: labfleet/templates/rbac-clients.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: labfleet-client
  namespace: labfleet-system
  labels:
    app.kubernetes.io/name: labfleet
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [labfleet-connection]
    verbs: [get]
  # They list the replicas that are ready.
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list]
  # A WebSocket is opened with GET, and newer API servers require `create` as well.
  - apiGroups: [""]
    resources: [pods/portforward]
    verbs: [get, create]
  # A LabLogin proves the identity of its creator to the controller, and grants nothing.
  - apiGroups: [labfleet.dev]
    resources: [lablogins]
    verbs: [create]
---
# Source: labfleet/templates/rbac-controller.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: labfleet-controller
  namespace: labfleet-system
  labels:
    app.kubernetes.io/name: labfleet
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
# `create` can be restricted by name because these objects are created by PUT and by server-side apply, not by POST.
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [labfleet]
    verbs: [get, create, update]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [labfleet-connection]
    verbs: [create, patch]
  # `create` is for a dry run, which shows that the admission policy rejects a false identity.
  - apiGroups: [labfleet.dev]
    resources: [lablogins]
    verbs: [get, list, create, delete]
  # The master key and the TLS identity. The controller creates this Secret, so `helm uninstall` leaves it.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [labfleet-keys]
    verbs: [get, create, patch]
---
# Source: labfleet/templates/rbac-clients.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: labfleet-client
  namespace: labfleet-system
  labels:
    app.kubernetes.io/name: labfleet
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: labfleet-client }
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: system:authenticated
---
# Source: labfleet/templates/rbac-controller.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: labfleet-controller
  namespace: labfleet-system
  labels:
    app.kubernetes.io/name: labfleet
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: labfleet-controller }
subjects:
  - { kind: ServiceAccount, name: labfleet, namespace: labfleet-system }
---
# Source: labfleet/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: labfleet
  namespace: labfleet-system
  labels:
    app.kubernetes.io/name: labfleet
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: labfleet
    app.kubernetes.io/component: controller
  ports:
    - { name: https, port: 8443, targetPort: https }
    - { name: metrics, port: 8080, targetPort: metrics }
---
# Source: labfleet/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: labfleet
  namespace: labfleet-system
  labels:
    app.kubernetes.io/name: labfleet
    app.kubernetes.io/component: controller
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 1
  strategy:
    # A store on a volume has one writer. Labs keep running, and spool their evidence, while the controller is down.
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: labfleet
      app.kubernetes.io/component: controller
  template:
    metadata:
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/name: labfleet
        app.kubernetes.io/version: 0.1.0
    spec:
      serviceAccountName: labfleet
      # Service links would otherwise define LABFLEET_* variables from the Service's name.
      enableServiceLinks: false
      securityContext:
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: controller
          image: "labfleet/controller:0.1.0"
          imagePullPolicy: IfNotPresent
          env:
            - name: POD_NAME
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - name: POD_NAMESPACE
              valueFrom: { fieldRef: { fieldPath: metadata.namespace } }
            - name: LABFLEET_HOME
              value: /var/lib/labfleet
            - name: LABFLEET_WORKLOADS
              value: "{\"dnsPorts\":[53],\"dnsTo\":[],\"ingressFrom\":[],\"securityContext\":{\"fsGroup\":10001,\"runAsGroup\":10001,\"runAsUser\":10001}}"
            - name: LABFLEET_URL
              value: https://labfleet.labfleet-system.svc:8443
            - name: LABFLEET_POLICY
              value: "{\"maxClaimTtl\":\"24h\",\"maxConcurrentPlays\":50}"
            - name: LABFLEET_MAX_CONCURRENT_PLAYS
              value: "200"
            - name: LABFLEET_SERVER_IMAGE
              value: "labfleet/server:0.1.0"
            - name: LABFLEET_AUDIT_IMAGE
              value: "labfleet/audit:0.1.0"
            - name: LABFLEET_HARNESS_IMAGE
              value: "labfleet/harness:0.1.0"
          ports:
            - { name: https, containerPort: 8443 }
            - { name: metrics, containerPort: 8080 }
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 1
            failureThreshold: 300
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 2
            timeoutSeconds: 5
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 192Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - { name: store, mountPath: /var/lib/labfleet }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: store
          persistentVolumeClaim:
            claimName: "labfleet"
        - name: tmp
          emptyDir: {}
---
# Source: labfleet/templates/login-policy.yaml
# The controller trusts the identity in a LabLogin, and accepts no login unless the API server enforces this policy.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: labfleet-login
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - { apiGroups: [labfleet.dev], apiVersions: ["*"], resources: [lablogins], operations: [CREATE, UPDATE] }
  validations:
    - expression: >-
        object.spec.username == request.userInfo.username &&
        object.spec.?uid.orValue('') == request.userInfo.?uid.orValue('') &&
        sets.equivalent(object.spec.?groups.orValue([]), request.userInfo.?groups.orValue([])) &&
        object.spec.?extra.orValue({}) == request.userInfo.?extra.orValue({})
      message: spec must equal the userInfo of the request, which `kubectl auth whoami` prints
    - expression: "!has(object.metadata.finalizers)"
      message: a LabLogin must have no finalizers
---
# Source: labfleet/templates/login-policy.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: labfleet-login
spec:
  policyName: labfleet-login
  validationActions: [Deny]
