import { ANNOTATIONS, type Draft, type Kind, type Resource } from '../../../crd/resource.ts';
import { createTerminalError } from '../../util/failure.ts';
import type { HomeResourceStore } from '../../storage/home.ts';
import type { RuntimeName } from '../../protocol/runtime-capabilities.ts';

export const DEFAULT_RUNTIME = 'docker';

export const getRecordedRuntime = ({ metadata }: Draft): RuntimeName | undefined =>
  metadata.annotations?.[ANNOTATIONS.runtime] as RuntimeName | undefined;

/** Both local runtimes share one home directory, so `create` records the runtime of each resource in an annotation. */
export class LocalResourceStore implements HomeResourceStore {
  readonly #store: HomeResourceStore;
  readonly #requestedRuntime: RuntimeName | undefined;

  constructor(store: HomeResourceStore, requestedRuntime: RuntimeName | undefined) {
    this.#store = store;
    this.#requestedRuntime = requestedRuntime;
  }

  readonly get: HomeResourceStore['get'] = (kind, key) => this.#store.get(kind, key);
  readonly list: HomeResourceStore['list'] = (kind) => this.#store.list(kind);
  readonly update: HomeResourceStore['update'] = (resource) => this.#store.update(resource);
  readonly updateStatus: HomeResourceStore['updateStatus'] = (resource) => this.#store.updateStatus(resource);
  readonly delete: HomeResourceStore['delete'] = (resource) => this.#store.delete(resource);
  readonly findConfigMap: HomeResourceStore['findConfigMap'] = (name) => this.#store.findConfigMap(name);
  readonly saveConfigMap: HomeResourceStore['saveConfigMap'] = (configMap) => this.#store.saveConfigMap(configMap);
  readonly deleteConfigMap: HomeResourceStore['deleteConfigMap'] = (name) => this.#store.deleteConfigMap(name);
  readonly close: HomeResourceStore['close'] = () => this.#store.close();

  async create<K extends Kind>(draft: Draft<K>): Promise<Resource<K>> {
    const runtime = (await this.#findParentRuntime(draft)) ?? this.#requestedRuntime ?? DEFAULT_RUNTIME;
    const annotations = { ...draft.metadata.annotations, [ANNOTATIONS.runtime]: runtime };
    return this.#store.create({ ...draft, metadata: { ...draft.metadata, annotations } });
  }

  /** Throws `OtherRuntime` if the requested runtime or the parent's runtime differs from that of `resource`. */
  async assertRuntimeMatches(resource: Resource): Promise<void> {
    const recordedRuntimeName = getRecordedRuntime(resource);
    const conflictingRuntime = [this.#requestedRuntime, await this.#findParentRuntime(resource)].find(
      (runtime) => runtime && runtime !== recordedRuntimeName,
    );
    if (!conflictingRuntime) return;
    const { kind, metadata } = resource;
    throw createTerminalError(
      'OtherRuntime',
      `${kind} ${metadata.name} is on the ${recordedRuntimeName} runtime, not on ${conflictingRuntime}. Delete it first, or use another name.`,
    );
  }

  async #findParentRuntime({ metadata, spec }: Draft): Promise<RuntimeName | undefined> {
    const { lab, fleet } = spec as { lab?: string; fleet?: string };
    const [owner] = metadata.ownerReferences ?? [];
    const name = owner?.name ?? lab ?? fleet;
    const parent =
      name === undefined
        ? undefined
        : await this.get((owner?.kind as Kind | undefined) ?? (lab ? 'Lab' : 'LabFleet'), { name });
    return parent && getRecordedRuntime(parent);
  }
}
