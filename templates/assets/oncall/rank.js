// Scores every runbook and alert against a query.
import { COMMON_WEIGHT, kindsOf } from "./index.js";
import { BONUS, pairOf } from "./query.js";

/** @import { Match } from "./lookup.js" */
/** @import { Entry, Index, Service } from "./index.js" */
/** @import { Query } from "./query.js" */

// How much of a query a runbook must account for, when it shares neither a quote nor a phrase with it.
const MIN_COVERAGE = 0.45;
// Symptoms also quote names and paths, which turn up in the log lines of a healthy system.
const MESSAGE = /\S\s+\S|\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}|^E[A-Z]{4,}$|err|fail|denied|invalid|timeout|exce/u;
const STATE = /^(?:Pending|Evicted|Terminating|Forbidden|Unauthorized|Init:.*|[A-Z]{6,}|(?:ERR|NO)[A-Z_]+)$/;
// Any program may say these, so they tell nothing of a service that the text does not name.
const GENERIC = [
  /^(?:Init:)?(?:CrashLoopBackOff|ImagePullBackOff|ErrImagePull|OOMKilled|Pending|Evicted|Terminating|Error)$/i,
  /^(?:connect: )?connection re(?:fused|set)|deadline exceeded$|^i\/o timeout|^Client\.Timeout|^no such host/i,
  /^no space left|^permission denied|^\d{3} [\w ]+$|^Helm upgrade failed/i,
];
const COMMAND = /^(?:kubectl|flux|helm|curl|docker|aws) /;

/**
 * Best first.
 * @param {Index} index
 * @param {Query} query
 * @returns {Match[]}
 */
export function rank(index, query) {
  const seenIn = new Int32Array(index.ids.size).fill(-1);
  const matches = index.entries.flatMap((entry, number) => matchOf(index, query, entry, seenIn, number) ?? []);
  matches.sort((a, b) => b.score - a.score);
  return matches.filter(
    ({ reason, score, isStranger }) => reason !== "words" || score > matches[0].score / 3 || isStranger,
  );
}

/**
 * @param {Index} index
 * @param {Query} query
 * @param {Entry} entry
 * @param {Int32Array} seenIn By term, the number of the last entry that had it.
 * @param {number} number
 * @returns {(Match & { score: number }) | undefined}
 */
function matchOf(index, query, entry, seenIn, number) {
  const { runbook, owners, isAlert } = entry;
  const isMissing = entry.missingTypes.some((type) => query.missingTypes.has(type));
  const namesKind = () => !query.missingTypes.size && kindsOf(runbook).some((kind) => query.words.has(kind));
  if (runbook.ofType && !isMissing && !namesKind()) return undefined;

  const { score, shared, longestRun, coverage } = compare(index, query, entry, seenIn, number);
  const bonusOf = (/** @type {Service} */ service) => query.named.get(service) ?? 0;
  const service = owners.reduce((best, other) => (bonusOf(other) > bonusOf(best) ? other : best), owners[0]);
  const named = bonusOf(service);
  const [isOwn, isMentioned] = [named === BONUS.pod, named >= BONUS.service];
  // The text comes from one service's pod, and this is about another that it does not name.
  const isStranger = Boolean(query.subjects.length && service && !isMentioned);
  // What someone wrote about this very type comes before what is generated for it.
  const ofMissing = isMissing ? BONUS.type * (runbook.ofType ? 1 : 2) : 0;
  const quoted = ofMissing + (shared && quotedWeight(index, query, entry, isStranger));
  const clues = shared + Number(isMentioned);
  const isSimilar =
    longestRun >= 3 ||
    coverage > 0.99 ||
    (clues >= 2 && coverage >= MIN_COVERAGE) ||
    (clues >= 4 && coverage >= MIN_COVERAGE / 2) ||
    (isOwn && shared >= 1) ||
    (isMentioned && shared >= 2) ||
    (isStranger && shared && quotedWeight(index, query, entry, false));
  const alert = query.alerts.get(entry);
  const isNamed = Boolean(alert) || query.files.has(entry);
  if (!isNamed && !quoted && !isSimilar) return undefined;

  const isClear = isNamed || quoted || longestRun >= 3 || (isOwn && shared >= 2);
  // An alert's own page follows the runbooks that answer it.
  const ofWords = (score + quoted) * (isAlert ? 0.8 : 1);
  const ofName = isNamed ? BONUS.alert / (isAlert ? 2 : 1) : 0;
  const ofService = isClear ? named : (named * Math.max(coverage, 0.3)) / 2;
  return {
    service,
    runbook,
    alert,
    isAlert,
    isStranger,
    reason: alert ? "alert" : isNamed ? "name" : quoted ? "quote" : "words",
    isWeak: !isClear,
    score: ofWords + ofName + ofService,
  };
}

/**
 * The weight of the weightiest error that the runbook quotes and the query holds whole, or 0.
 * @param {Index} index
 * @param {Query} query
 * @param {Entry} entry
 * @param {boolean} isStranger
 */
function quotedWeight({ weights }, query, entry, isStranger) {
  const isHeld = (/** @type {number[]} */ piece) =>
    piece.every((id, at) => query.has[id] && (!at || query.pairs.has(pairOf(piece[at - 1], id))));
  let best = 0;
  for (const { text, pieces, needsAddress } of entry.quotes) {
    if (needsAddress && !query.hasAddress) continue;
    if (!pieces.every(isHeld) || !(MESSAGE.test(text) || STATE.test(text) || text === query.text)) continue;
    if (isStranger && GENERIC.some((pattern) => pattern.test(text))) continue;
    const ids = pieces.flat();
    // "not found" says too little, but "no such host" is enough.
    const telling = ids.filter((id) => weights[id] > COMMON_WEIGHT && !query.isName[id]).length;
    if (telling < (ids.length === 2 && /^(?:not?|error|failed) /i.test(text) ? 2 : 1)) continue;
    const bonus = BONUS.quote + (query.text.includes(text) ? BONUS.verbatim : 0);
    const weight = ids.reduce((sum, id) => sum + weights[id], bonus);
    best = Math.max(best, COMMAND.test(text) && text !== query.text ? weight / 4 : weight);
  }
  return best;
}

/**
 * `shared` counts the telling words that both have, and `longestRun` those that follow each other in both.
 * @param {Index} index
 * @param {Query} query
 * @param {Entry} entry
 * @param {Int32Array} seenIn
 * @param {number} number
 */
function compare({ weights }, query, { words, titleEnd, end }, seenIn, number) {
  let [score, shared, sharedWeight, run, longestRun] = [0, 0, 0, 0, 0];
  /** @type {number[]} */
  const pairs = [];
  for (let at = 0; at < words.length; at++) {
    const id = words[at];
    if (!query.has[id]) continue;
    const isTelling = weights[id] > COMMON_WEIGHT && !query.isName[id];
    if (seenIn[id] !== number) {
      seenIn[id] = number;
      score += weights[id] * (at < titleEnd ? 1.2 : 1) * (query.isName[id] ? 0.3 : 1);
      if (isTelling) {
        shared++;
        sharedWeight += weights[id];
      }
    }
    const pair = at > 0 && at < end && query.has[words[at - 1]] ? pairOf(words[at - 1], id) : -1;
    if (pair < 0 || !query.pairs.has(pair)) run = 0;
    else if (!pairs.includes(pair)) {
      pairs.push(pair);
      if (isTelling) score += (weights[words[at - 1]] + weights[id]) / 2;
    }
    if (isTelling) longestRun = Math.max(longestRun, ++run);
  }
  return { score, shared, longestRun, coverage: query.weight && sharedWeight / query.weight };
}
