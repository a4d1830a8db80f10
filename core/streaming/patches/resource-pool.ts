/** Reference-counts the meshes and textures that patches share, and tracks their memory cost. */

/** In bytes. */
export interface MemoryCost {
  readonly gpu: number;
  readonly cpu: number;
}

/** A resource that has been read, but whose memory is not allocated until `create` is called. */
export interface PreparedResource<T> {
  readonly cost: MemoryCost;
  /** @param setCost Call it if the resource's cost changes later. */
  create(setCost: (cost: MemoryCost) => void): T;
}

export type ResourceReader<T> = (signal: AbortSignal) => Promise<PreparedResource<T>>;

export const ZERO_COST: MemoryCost = { gpu: 0, cpu: 0 };

export function addCosts(a: MemoryCost, b: MemoryCost, sign = 1): MemoryCost {
  return { gpu: a.gpu + sign * b.gpu, cpu: a.cpu + sign * b.cpu };
}

export function isWithinBudget(cost: MemoryCost, budget: MemoryCost): boolean {
  return cost.gpu <= budget.gpu && cost.cpu <= budget.cpu;
}

interface Resource {
  readonly value: Promise<Disposable>;
  readonly abortController: AbortController;
  referenceCount: number;
}

export class ResourcePool {
  /** Retained after a resource is disposed, so that a plan's cost is known before it is loaded again. */
  readonly costs = new Map<string, MemoryCost>();
  readonly #resources = new Map<string, Resource>();
  readonly #freeMemory: (cost: MemoryCost) => void;
  #used = ZERO_COST;

  /** @param freeMemory Frees `cost` for a new resource, or releases that resource. */
  constructor(freeMemory: (cost: MemoryCost) => void) {
    this.#freeMemory = freeMemory;
  }

  get used(): MemoryCost {
    return this.#used;
  }

  /** References a resource until `signal` aborts. The first reference reads it, and releasing the last disposes it. */
  async acquire<T extends Disposable>(key: string, read: ResourceReader<T>, signal: AbortSignal): Promise<T> {
    signal.throwIfAborted();
    const resource = this.#resources.get(key) ?? this.#startRead(key, read);
    resource.referenceCount++;
    signal.addEventListener('abort', () => {
      if (--resource.referenceCount > 0) return;
      this.#resources.delete(key);
      resource.abortController.abort(signal.reason);
    });
    const value = await resource.value;
    signal.throwIfAborted();
    return value as T;
  }

  #startRead(key: string, read: ResourceReader<Disposable>): Resource {
    const abortController = new AbortController();
    const { signal } = abortController;
    const value = read(signal).then(({ cost, create }) => {
      // A cancelled read must not change the cost of a resource that has since taken its key.
      if (!signal.aborted || !this.#resources.has(key)) this.costs.set(key, cost);
      if (!signal.aborted) this.#freeMemory(cost);
      signal.throwIfAborted();
      return this.#trackResource(create(this.#setCost.bind(this, key, signal)), key, signal);
    });
    const resource = { value, abortController, referenceCount: 0 };
    this.#resources.set(key, resource);
    return resource;
  }

  /** A separate method, so that the listener's closure does not retain the data that was read. */
  #trackResource(value: Disposable, key: string, signal: AbortSignal): Disposable {
    this.#used = addCosts(this.#used, this.#getCost(key));
    signal.addEventListener('abort', () => {
      value[Symbol.dispose]();
      this.#used = addCosts(this.#used, this.#getCost(key), -1);
    });
    return value;
  }

  #getCost(key: string): MemoryCost {
    return this.costs.get(key) ?? ZERO_COST;
  }

  #setCost(key: string, signal: AbortSignal, cost: MemoryCost): void {
    if (signal.aborted) return;
    this.#used = addCosts(addCosts(this.#used, this.#getCost(key), -1), cost);
    this.costs.set(key, cost);
    this.#freeMemory(ZERO_COST);
  }
}
