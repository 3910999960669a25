// Turns words into the terms that the lookup compares.
import { wordsOf } from "../finder/finder.js";

/** @import { Words } from "../finder/finder.js" */
/** @typedef {{ text: string, isMarked?: boolean }} Piece */
/** @typedef {ReturnType<typeof createTerms>} Terms */

const HUMP = /\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+/gu;
const TIME = /\b\d{4}-\d\d-\d\d(?:T|\b)|\d\d:\d\d:\d\d(?:[.,]\d+)?Z?/g;
const ADDRESS = /\b\d{1,3}(?:\.\d{1,3}){3}\b/g;

/** @param {string} word */
export const hasHumps = (word) => /\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}{2}/u.test(word);

/** @type {(word: string) => string[]} */
export const humpsOf = (word) => (hasHumps(word) && word.match(HUMP)) || [];

/** @param {string} text */
export const locatedWords = (text) =>
  Array.from(text.matchAll(/[\p{L}\p{N}]+/gu), ({ 0: word, index: start }) => ({
    word,
    lower: word.toLowerCase(),
    start,
    end: start + word.length,
  }));

/** @param {string} word */
function stem(word) {
  if (word.length < 4) return word;
  const singular = word.replace(/ie[sd]$/, "y").replace(/([^su])s$/, "$1");
  return singular.replace(/(...)(?:ing|ed)$/, "$1").replace(/(...)e$/, "$1");
}

/** @param {Words} tables */
export function createTerms(tables) {
  const ignored = new Set(wordsOf(tables.ignored));
  const synonyms = new Map(tables.synonyms.map(wordsOf).flatMap((all) => all.map((w) => [stem(w), stem(all[0])])));
  const masked = new RegExp(tables.patterns.maskedAddress, "g");

  /**
   * Empty for a word that is ignored.
   * @param {string} word
   */
  function termOf(word) {
    const lower = word.toLowerCase();
    return ignored.has(lower) ? "" : (synonyms.get(stem(lower)) ?? stem(lower));
  }
  const common = new Set(wordsOf(tables.common).map(termOf));

  /** @param {string} term */
  const isCommon = (term) => common.has(term) || term.length < 2 || (/^\d/.test(term) && !/^[45]\d\d$/.test(term));

  /**
   * Times and addresses differ from one incident to the next, so neither side has them. `10.x.x.x` is an address too.
   * @param {string} text
   */
  const withoutVarying = (text) => text.replace(TIME, " ").replace(ADDRESS, " ").replace(masked, " ");

  /** @param {string} text */
  const hasAddress = (text) => text.search(ADDRESS) >= 0 || text.search(masked) >= 0;

  /**
   * Cuts a text into pieces, and marks those that the query has too.
   * @param {Set<string>} terms
   * @param {string} text
   * @returns {Piece[]}
   */
  function highlight(terms, text) {
    const words = locatedWords(text.replace(masked, (address) => " ".repeat(address.length)))
      .filter(({ word }) => termOf(word))
      .map((each) => ({ ...each, hits: [each.word, ...humpsOf(each.word)].map(termOf).filter((t) => terms.has(t)) }));
    const pieces = [];
    let done = 0;
    for (let from = 0; from < words.length; from++) {
      if (!words[from].hits.length) continue;
      let to = from;
      while (words[to + 1]?.hits.length) to++;
      if (words.slice(from, to + 1).some(({ hits }) => !hits.every(isCommon))) {
        const [start, end] = [words[from].start, words[to].end];
        pieces.push({ text: text.slice(done, start) }, { text: text.slice(start, end), isMarked: true });
        done = end;
      }
      from = to;
    }
    return [...pieces, { text: text.slice(done) }];
  }

  return { termOf, isCommon, withoutVarying, hasAddress, highlight, masked };
}
