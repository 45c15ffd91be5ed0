// Each request of a conversation repeats the earlier turns, so as plain JSON its calls grow with the square.
import type { Json } from '../base/json/json.ts'
import type { Packed } from './model.ts'

/** A list of nodes, each of which names its members by their places. The last one is the whole value. */
export function pack(value: Json): Packed {
  const nodes: Packed = []
  const [leaves, branches] = [new Map<unknown, number>(), new Map<unknown, number>()]
  const placeIn = (places: Map<unknown, number>, key: unknown, node: Packed[number]): number => {
    if (!places.has(key)) places.set(key, nodes.push(node) - 1)
    return places.get(key)!
  }
  const add = (each: Json): number => {
    if (typeof each !== 'object' || each === null) return placeIn(leaves, each, each)
    const node: Packed[number] = Array.isArray(each)
      ? each.map(add)
      : {
          members: Object.entries(each).flatMap(([key, member]) =>
            member === undefined ? [] : [[key, add(member)]],
          ),
        }
    return placeIn(branches, JSON.stringify(node), node)
  }
  add(value)
  return nodes
}

export function unpack(nodes: Packed): Json {
  const values: Json[] = []
  for (const node of nodes) {
    if (typeof node !== 'object' || node === null) values.push(node)
    else if (Array.isArray(node)) values.push(node.map((place) => values[place]!))
    else values.push(Object.fromEntries(node.members.map(([key, place]) => [key, values[place]!])))
  }
  return values.at(-1)!
}
