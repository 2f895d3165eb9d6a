// The DAG, and each node's details as they are needed. The files come from sitegen/site/browse/graph.py.
"use strict";

/**
 * @typedef {object} Traits
 * @property {string} type
 * @property {string} layer
 * @property {string} status as it was when the site was made; empty for what nothing checks
 * @property {string} verdict an exposure's status in words
 * @property {boolean} troubleAbove
 * @property {string} change
 * @property {string} lineage traced, partial or untraced; empty without SQL
 * @property {string} materialized
 * @property {string} access
 * @property {string} versionAge latest, old or prerelease; empty without versions
 * @property {string} group
 * @property {string[]} owners
 * @property {string[]} tags
 * @property {string[]} folder
 * @property {string} propertiesPath
 *
 * @typedef {object} GraphNode
 * @property {number} number parents have lower ones
 * @property {number} depth hops from the furthest source
 * @property {string} id
 * @property {string} name as a selector spells it
 * @property {string} title its label, or else its name
 * @property {string} shortTitle the same, shortened to fit a card
 * @property {Ageing | null} ageing
 * @property {string} url empty when the node has no page
 * @property {string} path
 * @property {string[]} fqn
 * @property {Traits} traits
 * @property {number} columnCount
 * @property {number} testCount
 * @property {GraphNode[]} parents dbt's, as are `children`
 * @property {GraphNode[]} children
 * @property {GraphNode[]} inputs its parents, and the tables that its SQL names without `ref`
 * @property {GraphNode[]} outputs
 * @property {GraphNode[]} testedWith the other nodes that its tests read
 *
 * @typedef {"parents" | "children" | "inputs" | "outputs"} Direction
 *
 * @typedef {{ node: GraphNode, column: string }} ColumnRef A hidden node's columns are all called "".
 * @typedef {{ name: string, type: string, kind: string, formula: string, summary: string, anchor: string, inputs: ColumnRef[] }} ColumnDetails
 * @typedef {{ home: GraphNode | undefined, label: string, columns: string[] | null, status: string, ageing: Ageing | null, anchor: string }} TestDetails
 *   It is listed on the page of `home`, and reads these columns of this node; null means any.
 * @typedef {{ owner: string, setting: string, columns: string[] | null, isCertain: boolean, reshapes: GraphNode | undefined }} ConfigDetails
 *   A config or hook that names these columns of this node. `owner` is the id of a node, or of a project's hook.
 * @typedef {{ clause: string, expression: string, columns: string[], someRows: boolean }} Condition
 *   It chooses the node's rows or, if it has `columns`, only their values.
 *
 * @typedef {object} Details
 * @property {string} summary
 * @property {string} lineage as in `Traits`, except that it follows `Graph.showsGone`
 * @property {string} reason why its lineage is not complete
 * @property {string[]} gone columns that are documented or were recorded, and that it no longer has
 * @property {ColumnDetails[]} columns
 * @property {(ColumnRef & { role: string })[]} uses filter, join, group, sort, or just read
 * @property {Condition[]} conditions
 * @property {TestDetails[]} tests
 * @property {ConfigDetails[]} configs
 * @property {{ node: GraphNode | undefined, status: string, summary: string }[]} problems
 * @property {number} unlisted problems upstream, beyond those
 */

const MOST_PRELOADED_SHARDS = 200;

class Graph {
  /** @type {Map<GraphNode, Details>} */
  #details = new Map();
  /** @type {Map<GraphNode, Details>} */
  #formerDetails = new Map();
  /** While a column that is gone is traced, `details` describes the project with all such columns put back. */
  showsGone = false;
  /** @type {GraphNode[]} */
  #toPreload = [];

  /** @param {{ project: string, stamp: string, shardSize: number, traits: Traits[], nodes: any[][], anywhere: any[][] }} data */
  constructor({ project, stamp, shardSize, traits, nodes, anywhere }) {
    this.project = project;
    this.stamp = stamp;
    this.shardSize = shardSize;
    /** @type {GraphNode[]} */
    this.nodes = nodes.map((row, number) => {
      const [id, name, url, path, fqn, own, columnCount, testCount, label, short, ageing] = row;
      const links = { parents: [], children: [], inputs: [], outputs: [], testedWith: [] };
      return {
        number,
        depth: 0,
        id,
        name,
        title: label || name,
        shortTitle: short || label || name,
        ageing,
        url,
        path,
        fqn,
        traits: traits[own],
        columnCount,
        testCount,
        ...links,
      };
    });
    for (const node of this.nodes) {
      /** @type {number[][]} */
      const numbers = nodes[node.number].slice(-3);
      const [parents, undeclared, testedWith] = numbers.map((list) =>
        list.map((number) => this.nodes[number]),
      );
      Object.assign(node, { parents, inputs: [...parents, ...undeclared], testedWith });
      for (const parent of node.parents) {
        parent.children.push(node);
        node.depth = Math.max(node.depth, parent.depth + 1);
      }
      for (const input of node.inputs) input.outputs.push(node);
    }
    this.byId = new Map(this.nodes.map((node) => [node.id, node]));
    /** Hooks that could not be read, and could reach any table. */
    this.anywhere = anywhere.map((config) => this.#unpackConfig(config));
  }

  /** @param {Iterable<GraphNode>} nodes Afterwards, `details` knows these. */
  async load(nodes) {
    const shards = new Set([...nodes].map((node) => this.#shardOf(node)));
    await Promise.all([...shards].map((shard) => this.#loadShard(shard)));
  }

  /**
   * Loads, one shard at a time, what a trace from this node may come to need, nearest first.
   * @param {GraphNode} node
   */
  async preloadAround(node) {
    const relatives = [...reach([node], "inputs"), ...reach([node], "outputs")].sort((a, b) => a[1] - b[1]);
    const mine = (this.#toPreload = relatives.map(([relative]) => relative));
    const shards = [...new Set(mine.map((relative) => this.#shardOf(relative)))];
    for (const shard of shards.slice(0, MOST_PRELOADED_SHARDS)) {
      if (mine !== this.#toPreload) return;
      await this.#loadShard(shard).catch(() => {}); // the trace that needs it will say so
    }
  }

  /** @param {GraphNode} node */
  details(node) {
    return getOrAdd(this.showsGone ? this.#formerDetails : this.#details, node, () => {
      const data = providedData.get(`graph/${this.#shardOf(node)}`).nodes[node.number % this.shardSize];
      return this.#unpack(this.showsGone ? { ...data, ...data.former } : data);
    });
  }

  /** @param {ColumnRef} ref */
  column({ node, column }) {
    return this.details(node).columns.find(({ name }) => name === column);
  }

  /** @param {GraphNode} node */
  #shardOf(node) {
    return Math.floor(node.number / this.shardSize);
  }

  /** @param {number} shard */
  async #loadShard(shard) {
    const { stamp } = await loadData(`graph/${shard}`, this.stamp);
    if (stamp !== this.stamp) throw new Error(_("The catalog has been generated again. Reload the page."));
  }

  /**
   * @param {{ summary: string, lineage: string, reason: string, gone?: string[], unlisted: number } & Record<"columns" | "uses" | "conditions" | "tests" | "configs" | "problems", any[][]>} data
   * @returns {Details}
   */
  #unpack({ summary, lineage, reason, gone = [], columns, uses, conditions, tests, configs, problems, unlisted }) {
    /** @type {(pair: [number, string]) => ColumnRef} */
    const toRef = ([number, column]) => ({ node: this.nodes[number], column });
    return {
      summary,
      lineage,
      reason,
      gone,
      columns: columns.map(([name, type, kind, formula, summary, anchor, inputs]) => {
        return {
          name,
          type,
          kind,
          formula,
          summary,
          anchor: anchor || `c-${name}`,
          inputs: inputs.map(toRef),
        };
      }),
      uses: uses.map(([number, column, role]) => ({ node: this.nodes[number], column, role })),
      tests: tests.map(([home, label, columns, status, ageing, anchor]) => ({
        home: this.nodes[home],
        label,
        columns,
        status,
        ageing,
        anchor,
      })),
      conditions: conditions.map(([clause, expression, columns, someRows]) => ({
        clause,
        expression,
        columns,
        someRows,
      })),
      configs: configs.map((config) => this.#unpackConfig(config)),
      problems: problems.map(([number, status, summary]) => ({ node: this.nodes[number], status, summary })),
      unlisted,
    };
  }

  /**
   * @param {any[]} config
   * @returns {ConfigDetails}
   */
  #unpackConfig([owner, setting, columns, isCertain, reshapes]) {
    return { owner, setting, columns, isCertain, reshapes: this.nodes[reshapes] };
  }
}

/**
 * The nodes that lie one to `depth` hops from `starts`, each with its distance.
 * @param {Iterable<GraphNode>} starts
 * @param {Direction} direction
 */
function reach(starts, direction, depth = Infinity) {
  /** @type {Map<GraphNode, number>} */
  const found = new Map();
  let frontier = [...starts];
  for (let hops = 1; frontier.length && hops <= depth; hops++) {
    const next = [];
    for (const node of frontier) {
      for (const other of node[direction]) {
        if (found.has(other)) continue;
        found.set(other, hops);
        next.push(other);
      }
    }
    frontier = next;
  }
  return found;
}

/** @type {(node: GraphNode) => Status} */
const statusOf = ({ traits, ageing }) => agedStatus(traits.status, ageing, traits.verdict || undefined);

/** @type {(node: GraphNode) => boolean} Whether it has SQL whose use of columns is not wholly known. */
const isUncertain = ({ traits }) => traits.lineage === "partial" || traits.lineage === "untraced";

/** @type {(node: GraphNode) => boolean} */
const isSemantic = ({ traits }) => ["semantic_model", "metric", "saved_query"].includes(traits.type);

/** @type {(node: GraphNode) => boolean} */
const isExposure = ({ traits }) => traits.type === "exposure";

/** @type {(node: GraphNode) => boolean} It is declared and never built. */
const isConsumer = (node) => isExposure(node) || isSemantic(node);

/** @type {(node: GraphNode) => string} */
const typeName = ({ traits }) => TYPE_WORDS[traits.type];

/** @param {GraphNode} node A word for why its columns' uses are not known, or nothing if they are. */
function doubtOf(node) {
  if (!node.url) return _("hidden");
  return { partial: _("partial"), untraced: _("untraced") }[node.traits.lineage] ?? "";
}
