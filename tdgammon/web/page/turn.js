// A play being made. The server's graph of steps says what is legal: see board/steps.py.

export const OFF = 0, BAR = 25;

/** The checkers after `side` has made the steps or, with a sign of -1, taken them back. */
export function moved(sides, side, steps, sign = 1) {
  const after = structuredClone(sides);
  for (const [source, target, hit] of steps) {
    after[side][source] -= sign;
    after[side][target] += sign;
    after[1 - side][BAR - target] -= sign * hit;
    after[1 - side][BAR] += sign * hit;
  }
  return after;
}

export class Turn {
  #moves = []; // each is the branches that one checker took in one go

  constructor(graph) {
    this.graph = graph.map((node) => node.map(([step, die, next]) => ({ step, die, next })));
  }

  get #branches() { return this.graph[this.#moves.flat().at(-1)?.next ?? this.graph.length - 1]; }
  get steps() { return this.#moves.flat().map(({ step }) => step); }
  get usedDice() { return this.#moves.flat().map(({ die }) => die); }
  get sources() { return [...new Set(this.#branches.map(({ step }) => step[0]))]; }
  get isComplete() { return this.#branches.length === 0; }
  get isForced() { return this.graph.filter((node) => node.length === 0).length === 1; }

  /** By target, a way there for the checker on `source`: the shortest, and then with fewest hits. */
  ways(source) {
    const onward = (branches, from) => branches.filter(({ step }) => step[0] === from)
      .flatMap((branch) => [[branch], ...onward(this.graph[branch.next], branch.step[1]).map((way) => [branch, ...way])]);
    const cost = (way) => 100 * way.length + 10 * way.filter(({ step }) => step[2]).length + way[0].die;
    const dearestFirst = onward(this.#branches, source).sort((a, b) => cost(b) - cost(a));
    return new Map(dearestFirst.map((way) => [way.at(-1).step[1], way]));
  }

  move(source, target) { this.#moves.push(this.ways(source).get(target)); }

  /** One step, by the higher die if it can. */
  step(source = this.sources[0]) { this.#moves.push([this.#branches.findLast(({ step }) => step[0] === source)]); }

  undo() { this.#moves.pop(); }
  reset() { this.#moves = []; }

  /** Start again, and make a whole legal play. */
  follow(steps) {
    this.reset();
    for (const [source, target] of steps) this.move(source, target);
    while (!this.isComplete) this.step();
  }
}
