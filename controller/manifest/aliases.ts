import { type Alias, type Document, isAlias, isCollection, isNode, isPair, isScalar } from 'yaml';

/** The most that the aliases of one file may expand to, in total. A node is a scalar, a sequence or a map. */
const EXPANSION_LIMITS = { nodes: 250_000, characters: 16 * 2 ** 20 };

type ExpandedSize = typeof EXPANSION_LIMITS;

interface AliasDiagnostic {
  offset: number;
  message: string;
}

const UNITS = ['nodes', 'characters'] as const;

function listChildren(node: unknown): unknown[] {
  if (isPair(node)) return [node.key, node.value];
  return isCollection(node) ? node.items : [];
}

/** Resolves the aliases in the documents of one file, and bounds their expanded size without expanding them. */
export class AliasResolver {
  readonly #total: ExpandedSize = { nodes: 0, characters: 0 };
  /** `size` is unset until the end of the anchored node, so an alias inside that node is detected. */
  readonly #anchors = new Map<string, { node: unknown; size?: ExpandedSize }>();
  #diagnostics: AliasDiagnostic[] = [];

  get isLimitExceeded(): boolean {
    return this.#findExceededUnit() !== undefined;
  }

  /** Takes linear time. If it returns no diagnostic, `document.toJS()` is safe. */
  resolveAliases(document: Document): AliasDiagnostic[] {
    this.#anchors.clear();
    this.#diagnostics = [];
    this.#measureNode(document.contents);
    return this.#diagnostics;
  }

  #findExceededUnit(): keyof ExpandedSize | undefined {
    return UNITS.find((unit) => this.#total[unit] > EXPANSION_LIMITS[unit]);
  }

  #measureNode(node: unknown): ExpandedSize {
    const size = { nodes: isNode(node) ? 1 : 0, characters: isScalar(node) ? (node.source?.length ?? 0) : 0 };
    if (isAlias(node)) return this.#resolveAlias(node) ?? size;
    const anchor: { node: unknown; size?: ExpandedSize } = { node };
    if (isNode(node) && node.anchor) this.#anchors.set(node.anchor, anchor);
    for (const child of listChildren(node)) {
      const childSize = this.#measureNode(child);
      for (const unit of UNITS) size[unit] += childSize[unit];
    }
    return (anchor.size = size);
  }

  #resolveAlias(alias: Alias): ExpandedSize | undefined {
    if (this.isLimitExceeded) return undefined;
    const offset = alias.range?.[0] ?? 0;
    const { node, size } = this.#anchors.get(alias.source) ?? {};
    if (!size || !isNode(node)) {
      this.#diagnostics.push({ offset, message: `no anchor &${alias.source} is fully defined before this alias` });
      return undefined;
    }
    // The library's methods search the document on each call, which takes quadratic time in total.
    Object.assign(alias, { resolve: () => node, toJSON: node.toJSON.bind(node) });
    for (const unit of UNITS) this.#total[unit] += size[unit];
    const unit = this.#findExceededUnit();
    if (unit) {
      const limit = `${EXPANSION_LIMITS[unit].toLocaleString('en-US')} ${unit}`;
      this.#diagnostics.push({
        offset,
        message: `at *${alias.source}, the aliases of this file expand to more than the limit of ${limit}. Use fewer or smaller aliases, or split the file`,
      });
    }
    return size;
  }
}
