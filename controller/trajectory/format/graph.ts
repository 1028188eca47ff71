export interface GraphEdge {
  from: string;
  to: string;
}

/** Maps each distinct id to an index, in order of first occurrence. */
export function assignIndexes(ids: Iterable<string>): Map<string, number> {
  const indexes = new Map<string, number>();
  for (const id of ids) if (!indexes.has(id)) indexes.set(id, indexes.size);
  return indexes;
}

/** Detects a cycle with an iterative topological sort, so depth is unlimited. Ignores edges with an unknown vertex. */
export function hasCycle(indexes: ReadonlyMap<string, number>, edges: readonly GraphEdge[]): boolean {
  // Adjacency lists are linked lists through `previousEdge`, which use far less memory than an array per vertex.
  const lastEdge = new Int32Array(indexes.size).fill(-1);
  const previousEdge = new Int32Array(edges.length);
  const targets = new Int32Array(edges.length);
  const inDegrees = new Int32Array(indexes.size);
  edges.forEach((edge, index) => {
    const from = indexes.get(edge.from);
    const to = indexes.get(edge.to);
    if (from === undefined || to === undefined) return;
    previousEdge[index] = lastEdge[from]!;
    lastEdge[from] = index;
    targets[index] = to;
    inDegrees[to]!++;
  });

  const sortedVertices = [...inDegrees.keys()].filter((vertex) => inDegrees[vertex] === 0);
  for (const vertex of sortedVertices) {
    for (let edge = lastEdge[vertex]!; edge >= 0; edge = previousEdge[edge]!) {
      const target = targets[edge]!;
      if (--inDegrees[target]! === 0) sortedVertices.push(target);
    }
  }
  return sortedVertices.length < indexes.size;
}
