// Finding and ranking pages and columns. The shards come from sitegen/site/browse/search.py.
"use strict";

/**
 * @typedef {[name: number, url: string, type: string, layer: string, status: string, folder: string, weight: number]} PageRow
 * @typedef {{ texts: string[], pages: PageRow[], items: number[], anchors: [number, string][] }} ShardData
 *
 * @typedef {object} Hit
 * @property {string} page its name
 * @property {string} column empty when the hit is the page itself
 * @property {string} url
 * @property {string} type
 * @property {string} layer
 * @property {string} status
 * @property {string} folder
 * @property {string} description
 * @property {string} tags
 *
 * @typedef {{ text: string, spellings: string[] }} Term `spellings` are what it may be a typo for
 * @typedef {{ score: number, shard: SearchShard, at: number }} Candidate
 */

/** What a term earns in each field, by the quality of its `Match`. */
const POINTS = {
  name: [0, 22, 40, 60, 62, 68, 75],
  tags: [0, 8, 14, 26, 34, 30, 36],
  description: [0, 5, 12, 16, 20, 20, 20],
  pageOfColumn: [0, 6, 14, 20, 24, 28, 40],
};
const WHOLE_NAME_POINTS = 100;
const PHRASE_POINTS = 20;
const PAGE_POINTS = 16; // a page goes before a column that matches about as well
const ITEM_LENGTH = 4;
const SHORTEST_TYPO = 4;
const MOST_SPELLINGS = 6;
const REMEMBERED_TERMS = 8;

class SearchShard {
  /** @type {Map<string, Uint8Array>} a keystroke changes one term, and leaves the others as they were */
  #matches = new Map();

  /** @param {ShardData} data */
  constructor(data) {
    this.data = data;
    this.folded = data.texts.map(fold);
    this.anchors = new Map(data.anchors);
  }

  /** @param {Term} term How well it matches each text. */
  matches({ text, spellings }) {
    // Typing on can only lose matches, so the texts that a shorter term missed need no second look.
    const shorter = this.#matches.get(text.slice(0, -1));
    if (this.#matches.size > REMEMBERED_TERMS) this.#matches.clear();
    return getOrAdd(this.#matches, [text, ...spellings].join("\n"), () => {
      const matches = new Uint8Array(this.folded.length);
      for (let at = 0; at < matches.length; at++) {
        if (!shorter || shorter[at]) matches[at] = matchOf(this.folded[at], text);
      }
      for (const word of spellings) {
        for (let at = 0; at < matches.length; at++)
          matches[at] ||= this.folded[at].includes(word) ? Match.TYPO : 0;
      }
      return matches;
    });
  }

  /**
   * Calls `found` for each item that every term matches.
   * @param {Term[]} terms
   * @param {(at: number, score: number, type: string) => void} found
   */
  scan(terms, found) {
    const { items, pages } = this.data;
    const matches = terms.map((term) => this.matches(term));
    const phrase = terms.map((term) => term.text).join(" ");
    for (let at = 0; at < items.length; at += ITEM_LENGTH) {
      const page = pages[items[at]];
      const column = items[at + 1];
      const name = column || page[0];
      let score = termPoints(matches, name, items[at + 2], items[at + 3], column ? page[0] : 0);
      if (!score) continue;
      const text = this.folded[name];
      if (text.endsWith(phrase) && (text === phrase || text.at(-phrase.length - 1) === "."))
        score += WHOLE_NAME_POINTS;
      else if (terms.length > 1 && text.includes(phrase)) score += PHRASE_POINTS;
      else if (terms.length > 1 && this.folded[items[at + 2]].includes(phrase)) score += PHRASE_POINTS / 2;
      score += (column ? 0 : PAGE_POINTS) + (page[6] < 0 ? -2 * PAGE_POINTS : Math.min(page[6], 20) / 10);
      found(at, score + (items[at + 2] ? 1 : 0) - text.length / 4, column ? "column" : page[2]);
    }
  }

  /**
   * @param {number} at
   * @returns {Hit}
   */
  hit(at) {
    const { items, pages, texts } = this.data;
    const [name, url, type, layer, status, folder] = pages[items[at]];
    const [column, description, tags] = items.slice(at + 1, at + ITEM_LENGTH).map((text) => texts[text]);
    const anchor = column && `#${this.anchors.get(items[at + 1]) ?? `c-${column}`}`;
    return { page: texts[name], column, url: url + anchor, type, layer, status, folder, description, tags };
  }
}

/**
 * The sum of each term's best field, or zero if a term matches none. A column's page helps to tell it
 * from its namesakes, but is not enough alone: `orders` does not find every column of `orders`.
 * @param {Uint8Array[]} matches
 * @param {number} name the number of a text, as are the rest
 * @param {number} description
 * @param {number} tags
 * @param {number} page
 */
function termPoints(matches, name, description, tags, page) {
  let total = 0;
  let own = 0;
  for (let term = 0; term < matches.length; term++) {
    const match = matches[term];
    const points = Math.max(
      POINTS.name[match[name]],
      POINTS.description[match[description]],
      POINTS.tags[match[tags]],
    );
    const best = Math.max(points, POINTS.pageOfColumn[match[page]]);
    if (!best) return 0;
    total += best;
    own += points;
  }
  return own && total;
}

class SearchIndex {
  /** @type {SearchShard[]} */
  #shards = [];
  /** @type {Map<string, number>} each word, and in how many shards it is */
  #words = new Map();
  /** The share of the shards that has loaded. */
  progress = 0;

  /** @param {() => void} onProgress */
  async load(onProgress) {
    const { shards } = await loadData("search/index");
    let next = this.#shards.length;
    const loadInTurn = async () => {
      while (next < shards) {
        const number = next++;
        this.#add(number, new SearchShard(await loadData(`search/${number}`)));
        this.progress = this.#shards.filter(Boolean).length / shards;
        onProgress();
      }
    };
    await Promise.all([loadInTurn(), loadInTurn(), loadInTurn()]);
    this.search("e", "", 1); // so that the engine has compiled the loops before the first keystroke
    this.progress = 1;
    onProgress();
  }

  /**
   * @param {number} number
   * @param {SearchShard} shard
   */
  #add(number, shard) {
    this.#shards[number] = shard;
    for (const word of new Set(shard.folded.join(" ").match(WORDS))) {
      this.#words.set(word, (this.#words.get(word) ?? 0) + 1);
    }
  }

  /**
   * The best hits of one type, or of all when `type` is empty, and how many there are of each.
   * @param {string} query
   * @param {string} type
   * @param {number} limit
   */
  search(query, type, limit) {
    const terms = termsOf(query).map((text) => ({ text, spellings: this.#spellings(text) }));
    /** @type {Map<string, { count: number }>} */
    const tallies = new Map();
    /** @type {Candidate[]} */
    let best = [];
    let floor = -Infinity;
    const trim = () => (best = best.sort((a, b) => b.score - a.score).slice(0, limit));
    const noTally = () => ({ count: 0 });
    this.#shards.forEach((shard) =>
      shard.scan(terms, (at, score, own) => {
        (tallies.get(own) ?? getOrAdd(tallies, own, noTally)).count++;
        if (score <= floor || (type && own !== type)) return;
        if (best.push({ score, shard, at }) > 2 * limit) floor = trim()[limit - 1].score;
      }),
    );
    return {
      hits: trim().map(({ shard, at }) => shard.hit(at)),
      counts: new Map([...tallies].map(([name, { count }]) => [name, count])),
      words: terms.flatMap((term) => [term.text, ...term.spellings]),
    };
  }

  /** @param {string} text For a term that is nowhere, the commonest words one slip away from it. */
  #spellings(text) {
    if (text.length < SHORTEST_TYPO) return [];
    /** @type {[string, number][]} */
    const near = [];
    for (const [word, count] of this.#words) {
      if (word.startsWith(text)) return [];
      if (startsNearly(word, text)) near.push([word, count]);
    }
    near.sort((a, b) => a[0].length - b[0].length || b[1] - a[1]);
    // Korean joins particles to its words and Japanese has no spaces, so only the start is wanted.
    return [...new Set(near.map(([word]) => word.slice(0, text.length + 1)))].slice(0, MOST_SPELLINGS);
  }
}
