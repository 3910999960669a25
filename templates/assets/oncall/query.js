// Reads a pasted text: its terms, and the alerts, files and services that it names.

import { missingTypesIn } from "./index.js";
import { servicesNamedBy } from "./labelled.js";
import { hasHumps, humpsOf, locatedWords } from "./terms.js";

/** @import { Entry, Index, Service } from "./index.js" */
/** @typedef {ReturnType<typeof readQuery>} Query */
/** @typedef {ReturnType<typeof locatedWords>} Located */

/** On the scale of a word's weight, which is at most 1. */
export const BONUS = { alert: 100, quote: 3, verbatim: 2, host: 0.5, service: 2.5, pod: 5, type: 10 };
const UNKNOWN_WEIGHT = 0.8;

/** @type {(first: number, second: number) => number} */
export const pairOf = (first, second) => first * 2 ** 24 + second;

/** @param {string} term */
const isIdentifier = (term) => /\d|^[b-df-hj-np-tv-xz]{5,}$/.test(term);

/**
 * @param {Index} index
 * @param {string} pasted
 * @param {Record<string, string>} labels
 * @param {Service[]} servers Those that serve a host in the text.
 */
export function readQuery(index, pasted, labels, servers) {
  const text = index.terms.withoutVarying(pasted);
  const words = locatedWords(text);
  const { named, nameWords } = servicesIn(index, text, words, labels, servers);
  return {
    text: text.trim(),
    hasAddress: index.terms.hasAddress(pasted),
    words: new Set(words.map(({ lower }) => lower)),
    missingTypes: new Set(missingTypesIn(text)),
    named,
    /** Those whose pod or labels the text comes from. */
    subjects: [...named.keys()].filter((service) => named.get(service) === BONUS.pod),
    ...alertsIn(index, words, labels),
    ...termsIn(index, words, nameWords),
  };
}

/**
 * @param {Index} index
 * @param {Located} words
 * @param {Record<string, string>} labels
 */
function alertsIn(index, words, labels) {
  /** @type {Map<Entry, string>} */
  const alerts = new Map();
  /** @type {Set<Entry>} */
  const files = new Set();
  for (const { values, from, to } of index.alerts.find(words)) {
    for (const { entry, name, isAlert } of values) {
      // A name that is an everyday word counts only as it is spelt, or alone.
      const isSpelt = /^\p{Lu}/u.test(name) && words[from].word === name;
      if (to === from && words.length >= 3 && !hasHumps(name) && !isSpelt) continue;
      if (isAlert) alerts.set(entry, name);
      else files.add(entry);
    }
  }
  // Of several alerts in one notification, the labels are those of one.
  const labelled = new Map([...alerts].filter(([, name]) => name === labels.alertname));
  if (labelled.size) files.clear();
  return { alerts: labelled.size ? labelled : alerts, files };
}

/**
 * Each service that the text names, with the bonus that its runbooks get.
 * @param {Index} index
 * @param {string} text
 * @param {Located} words
 * @param {Record<string, string>} labels
 * @param {Service[]} servers
 */
function servicesIn(index, text, words, labels, servers) {
  const named = new Map(servers.map((service) => [service, BONUS.host]));
  /** @type {Set<number>} */
  const nameWords = new Set();
  for (const names of [index.names, index.pods]) {
    for (const { values, from, to } of names.find(words)) {
      index.podSuffix.lastIndex = words[to].end;
      const isPod = index.podSuffix.test(text);
      // A workload called "java" does not make `till-java-0` its pod.
      const isInside = from > 0 && text.slice(words[from - 1].end, words[from].start) === "-";
      if (names === index.pods && (!isPod || isInside)) continue;
      const bonus = isPod ? BONUS.pod : BONUS.service;
      for (const service of values) named.set(service, Math.max(bonus, named.get(service) ?? 0));
      for (let at = from; at <= to; at++) nameWords.add(at);
    }
  }
  // Labels also name the exporter that reported, so they know better than the rest of the text.
  const labelled = servicesNamedBy(index.services, labels);
  if (labelled.length || (labels.alertname && labels.namespace)) {
    for (const service of named.keys()) named.set(service, BONUS.host);
  }
  for (const service of labelled) named.set(service, BONUS.pod);
  return { named, nameWords };
}

/**
 * `weight` is that of the words which are neither noise nor a service's name.
 * @param {Index} index
 * @param {Located} words
 * @param {Set<number>} nameWords
 */
function termsIn({ ids, weights, terms: { termOf, isCommon } }, words, nameWords) {
  /** @type {Set<string>} */
  const terms = new Set();
  /** @type {Set<number>} */
  const pairs = new Set();
  const [has, isName] = [new Uint8Array(ids.size), new Uint8Array(ids.size)];
  /** @type {Map<string, string[]>} */
  const spellings = new Map();

  /** @param {string} word */
  function termsOf(word) {
    const term = termOf(word);
    const parts = ids.has(term) || isIdentifier(term) ? [] : humpsOf(word);
    const found = (parts.length ? parts.map(termOf) : [term]).filter(Boolean);
    spellings.set(word, found);
    return found;
  }

  let [previous, weight] = [-1, 0];
  words.forEach(({ word }, at) => {
    for (const term of spellings.get(word) ?? termsOf(word)) {
      const id = ids.get(term) ?? -1;
      if (id >= 0 && previous >= 0) pairs.add(pairOf(previous, id));
      previous = id;
      if (terms.has(term)) continue;
      terms.add(term);
      if (id >= 0) [has[id], isName[id]] = [1, Number(nameWords.has(at))];
      if (nameWords.has(at) || isCommon(term)) continue;
      weight += id >= 0 ? weights[id] : isIdentifier(term) ? 0 : UNKNOWN_WEIGHT;
    }
  });
  return { terms, pairs, has, isName, weight };
}
