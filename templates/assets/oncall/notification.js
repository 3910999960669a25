// Reads a pasted notification as a list of alerts, each with its own labels. It does not touch the page.
// What is pasted has chat around it and may be cut at either end, so nothing here needs a whole document.
import { keyOf, labelsFrom } from "../labels.js";

/**
 * @typedef {object} JsonNode An object or a list.
 * @property {Map<string, string>} strings Its own, by key.
 * @property {number} start
 * @property {number} [end] None if it was cut off.
 * @property {string} [key]
 * @property {JsonNode} [parent]
 * @property {string} [section] The status that it, or one above it, has for a key.
 *
 * @typedef {object} Title Such as `[FIRING:2] DiskFull`.
 * @property {string} text
 * @property {number} count
 * @property {boolean} isSure A log line may shout a status too.
 * @property {string[][]} common The labels that all alerts below it share.
 *
 * @typedef {object} Alert
 * @property {string[][]} pairs
 * @property {string} text
 * @property {string} [status]
 * @property {boolean} [isListed] Whether its labels are spelt out as such.
 * @property {Title} [title]
 *
 * @typedef {object} Section What follows a title or a heading.
 * @property {string | undefined} status
 * @property {Title} title
 * @property {Alert[]} listed
 * @property {Alert[]} linked
 * @property {string[]} lines Those that no listed alert has.
 */

const LONGEST_TEXT = 2_000_000;

const STRING = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`;
const JSON_TOKEN = new RegExp(String.raw`["']([\w./-]{1,100})["']\s{0,9}:\s{0,99}(${STRING}|[{[])|[{}[\]]`, "g");
const STATUS = /^(?:firing|resolved)$/i;

const TITLE = /\[(FIRING|RESOLVED)(?::\s?(\d+))?(?:, RESOLVED:\d+)?\]/i;
// Such as `Alerts Firing:`, `**Resolved**`, `[2] Firing` and `1 resolved instances`.
const HEADING = /^(?:[^a-z]|:\w+:){0,30}(?:alerts? )?(firing|resolved)(?: alerts?| instances?)?[^a-z]{0,30}$/i;
const SHOUTED = /^[^A-Z]{0,40}\b(FIRING|RESOLVED)\b/;
// Such as `:fire: Firing: DiskFull`, `DiskFull (resolved)` and `State: resolved`. Prose has these words too.
const ASIDE = /(?:^(?:[^a-z]|:\w+:){0,30}|\bstate\W{1,6}|[([](?=\w{6,8}[)\]]))(firing|resolved)\b/i;
const PART = /^\W{0,9}(?:(common|group) ?)?(labels|annotations)\W{0,9}$/i;
const LISTED = /^\s{0,20}(?:[-*\u2022] )?([A-Za-z_][\w.]{0,99})(?: =(?: |$)|\t)(.*)/;
const TRAILER = /^\W{0,9}Source\b/;
const LINK = /https?:\/\/[^\s?<>|"]{1,500}\?([^\s<>|"#)]*)/g;
// As people's own templates write them: key=value, *key:* `value`, "key": "value". A value that was cut is none.
const PAIR =
  /(?<![\w./-])([A-Za-z_]{2,30})[\\"'*`]{0,3} ?[=:][*` \t]{0,4}\\?["']?(?![Pp]od [a-z0-9-]{1,63}\/)([\w/][\w.:/@-]{0,252})(?![\w.:/@\u2026-])|\b[Pp]od ([a-z0-9-]{1,63})\/([a-z0-9.-]{1,253})(?![a-z0-9.\u2026-])/g;
const PARAGRAPH = /^\W*(?:$|Alert\b)/;
const CUT = /(?:\u2026|\.{3})$/;
// A title gives values without their names, and only a pod's can be told by its shape.
const POD_IN_TITLE =
  /[ (]((?![\w-]*(?:state-metrics|exporter))[a-z][a-z0-9-]{0,60}-[b-df-hj-np-tv-z0-9]{8,10}-[b-df-hj-np-tv-z0-9]{5})\b/;

/** @type {Record<string, string>} */
const ESCAPES = { n: "\n", r: "", t: "\t" };
/** @param {string} text */
const unescaped = (text) =>
  text.replace(/\\(?:u([\da-f]{4})|([nrt"\\/]))/gi, (_, code, sign) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[sign] ?? sign),
  );

/** @param {string} text */
function nodesIn(text) {
  /** @type {JsonNode[]} */
  const nodes = [];
  /** @type {JsonNode} */
  let open = { strings: new Map(), start: 0 };
  for (const { 0: token, 1: key, 2: value = token, index } of text.matchAll(JSON_TOKEN)) {
    if (value === "{" || value === "[") {
      open = { key, parent: open, strings: new Map(), start: index, section: STATUS.test(key) ? key : open.section };
      nodes.push(open);
    } else if (key) open.strings.set(key, unescaped(value.slice(1, -1)));
    else {
      open.end = index + 1;
      open = open.parent ?? { strings: new Map(), start: open.end };
    }
  }
  return nodes;
}

/** @param {string | undefined} word */
const isStatus = (word) => STATUS.test(word ?? "");

/** @param {JsonNode} alert */
function statusOf(alert) {
  const stated = [alert.strings.get("status"), alert.section].find(isStatus);
  // With sorted keys, the status is the first thing to be cut off.
  if (!stated && !alert.end && /^[1-9]/.test(alert.strings.get("endsAt") ?? "")) return "resolved";
  return stated ?? [alert.parent, alert.parent?.parent].map((node) => node?.strings.get("status")).find(isStatus);
}

/**
 * The alerts that are written as JSON, and the text without them.
 * @param {string} text
 */
function inJson(text) {
  const nodes = nodesIn(text);
  const common = new Map(
    nodes.filter(({ key }) => key === "commonLabels").map((node) => [node.parent, [...node.strings]]),
  );
  /** @type {Alert[]} */
  const alerts = [];
  let rest = "";
  let done = 0;
  for (const { key, parent, strings, start } of nodes) {
    if (key !== "labels" || !parent || start < done) continue;
    const status = statusOf(parent);
    // Pods have labels too, and a log line may have a status.
    const hasOwnStatus = status && (parent.section || parent.strings.has("status") || parent.parent?.key === "alerts");
    if (!strings.has("alertname") && !hasOwnStatus) continue;
    const end = parent.end ?? text.length;
    const pairs = [...new Map([...(common.get(parent.parent?.parent) ?? []), ...strings])];
    if (strings.size || status === "resolved")
      alerts.push({ status, pairs, isListed: true, text: text.slice(parent.start, end) });
    rest += `${text.slice(done, parent.start)}\n`;
    done = end;
  }
  return { alerts, rest: rest + text.slice(done) };
}

/**
 * A string in JSON, a table of details and a box of one line all run lines together.
 * @param {string} text
 */
function linesOf(text) {
  return unescaped(text)
    .replace(/^(?:> ?){1,9}/gm, "")
    .replace(/["']?\b(firing|resolved)["']?[:\s]{1,9}["']?\s{0,9}(?=Labels\b|Value:)/g, "\n$1\n")
    .replace(
      /(?:Alerts (?:Firing|Resolved):|\[\d+\] (?:Firing|Resolved)|\*\*(?:Firing|Resolved)\*\*|(?:Labels|Annotations):?(?= {1,9}(?:- )?\w+ = )|Labels:$)/gm,
      "\n$&\n",
    )
    .replace(/(?<=\S) {1,9}(?=- \w+ = |Source: |Annotations:|\[(?:FIRING|RESOLVED))/g, "\n")
    .replace(/^ *alertname = .*/gm, (line) => line.replace(/(?<=\S) (?=\w+ = )/g, "\n"))
    .split(/\r\n?|\n/);
}

/** @param {string} line */
function pairsIn(line) {
  return [...line.replace(LINK, " ").matchAll(PAIR)]
    .flatMap(([, name, value, namespace, pod]) =>
      name
        ? [[name, value]]
        : [
            ["guessed namespace", namespace],
            ["guessed pod", pod],
          ],
    )
    .filter(
      ([name, value]) =>
        (keyOf(name.replace("guessed ", "")) || (/^status$/i.test(name) && STATUS.test(value))) && !CUT.test(value),
    )
    .map(([name, value]) => [name.toLowerCase(), value.replace(/[.:]+$/, "")]);
}

/**
 * In a template of people's own, nothing ends an alert but that a label comes again with another value.
 * @param {string[]} lines
 * @param {(line: string) => string[][]} pairsOf
 * @returns {Alert[]}
 */
function split(lines, pairsOf) {
  const items = lines.flatMap((line, row) => pairsOf(line).map(([name, value]) => ({ name, value, row })));
  /** @param {number} at */
  const isBreak = (at) => lines.slice(items[at - 1].row + 1, items[at].row + 1).some((line) => PARAGRAPH.test(line));
  const starts = [0];
  let seen = new Map();
  for (let at = 0; at < items.length; at++) {
    const { name, value, row } = items[at];
    const earlier = seen.get(name);
    if (earlier === undefined) seen.set(name, at);
    else if (items[earlier].value !== value) {
      const between = Array.from({ length: at - earlier }, (_, step) => earlier + 1 + step);
      const repeat = between.find((each) => seen.get(items[each].name) < each);
      const ownLine = items[earlier].row < row ? between.find((each) => items[each].row === row) : at;
      const start = Math.min(repeat ?? at, between.findLast(isBreak) ?? ownLine ?? at);
      starts.push(start);
      seen = new Map();
      at = start - 1;
    }
  }
  // An alert's text starts with the paragraph of its first label.
  const rows = starts.map((start) => {
    if (!start) return 0;
    const after = items[start - 1].row + 1;
    const found = lines.slice(after, items[start].row + 1).findIndex((line) => PARAGRAPH.test(line));
    return found < 0 ? items[start].row : after + found;
  });
  return starts.map((start, at) => {
    const own = items.slice(start, starts[at + 1]).map(({ name, value }) => [name, value]);
    const text =
      rows[at] === rows[at + 1] || rows[at] === rows[at - 1] ? "" : lines.slice(rows[at], rows[at + 1]).join("\n");
    return {
      pairs: own.filter(([name]) => name !== "status"),
      status: own.find(([name]) => name === "status")?.[1],
      text,
    };
  });
}

/**
 * A word in passing is a status only if each of several alerts has one.
 * @param {string[]} lines
 */
function looseAlerts(lines) {
  const plain = split(lines, pairsIn);
  if (plain.length < 2 || plain.some(({ status }) => status)) return plain;
  const marked = split(lines, (line) => [
    ...(ASIDE.exec(line) ?? []).slice(1).map((word) => ["status", word]),
    ...pairsIn(line),
  ]);
  return marked.length === plain.length && marked.every(({ status }) => status) ? marked : plain;
}

/**
 * Cuts the text at each title and heading.
 * @param {string} text
 */
function sectionsOf(text) {
  const reader = new SectionReader();
  const lines = linesOf(text);
  // Where other lists have an end and the last has none, its last value may be half of one.
  const mayBeCut = lines.some((line) => TRAILER.test(line));
  for (const [row, line] of lines.entries()) reader.read(line, mayBeCut && row === lines.length - 1);
  return reader.sections;
}

class SectionReader {
  /** @type {Section[]} */
  sections = [];
  /** @type {Alert | undefined} The one whose list is being read. */
  alert;
  /** @type {"common" | "before labels" | "labels" | "annotations" | undefined} */
  part;
  section = this.begin(undefined, { text: "", count: 0, isSure: false, common: [] });

  /**
   * @param {string | undefined} status
   * @param {Title} title
   * @returns {Section}
   */
  begin(status, title) {
    this.section = { status, title, listed: [], linked: [], lines: [] };
    this.sections.push(this.section);
    this.alert = this.part = undefined;
    return this.section;
  }

  /** @param {string[]} rows */
  list(rows) {
    const pairs = rows.map((row) => (LISTED.exec(row) ?? []).slice(1).map((text) => text.trim()));
    this.alert = { pairs, isListed: true, text: rows.map((row) => `${row}\n`).join("") };
    this.section.listed.push(this.alert);
    this.part = "labels";
  }

  /**
   * @param {string} line
   * @param {boolean} mayBeCut
   */
  read(line, mayBeCut) {
    const heading = HEADING.exec(line);
    const mayShout = this.part !== "annotations" && !heading;
    const title = !LISTED.test(line) && (TITLE.exec(line) ?? (mayShout && SHOUTED.exec(line)));
    if (title) {
      const text = line.slice(title.index + title[0].length).trim();
      this.begin(title[1], { text, count: Number(title[2] ?? 0), isSure: TITLE.test(line), common: [] });
    } else if (heading) {
      this.begin(heading[1], this.section.title);
      return;
    }
    const [, shared, named] = PART.exec(line) ?? [];
    if (named) this.beginPart(named, Boolean(shared));
    else if (this.part === "common" && isCommonLabel(line)) this.section.title.common.push(...pairsIn(line));
    else this.take(line, mayBeCut);
  }

  /**
   * @param {string} name
   * @param {boolean} isCommon
   */
  beginPart(name, isCommon) {
    if (name === "Annotations" && !this.alert) {
      // The start of this alert's list was cut off.
      const { lines } = this.section;
      const own = lines.splice(lines.findLastIndex((line) => !LISTED.test(line)) + 1);
      if (own.length) this.list(own);
    }
    if (isCommon) this.part = "common";
    else this.part = name.toLowerCase() === "labels" ? "before labels" : this.alert && "annotations";
  }

  /**
   * @param {string} line
   * @param {boolean} mayBeCut
   */
  take(line, mayBeCut) {
    const [, name, value] = LISTED.exec(line) ?? [];
    const isNameNew =
      this.part === "labels" ? this.alert?.pairs.some(([other]) => other === name) : this.part !== "annotations";
    if (name && (this.part === "before labels" || (name === "alertname" && isNameNew))) this.list([]);
    if (this.part === "labels" && name) {
      if (!mayBeCut && !CUT.test(value.trim())) this.alert?.pairs.push([name, value.trim()]);
    } else if (TRAILER.test(line) || (this.part !== "annotations" && (line.trim() || this.part === "common"))) {
      this.alert = this.part = undefined;
    }
    if (this.alert && this.part !== "before labels") {
      this.alert.text += `${line}\n`;
      return;
    }
    this.section.lines.push(line);
    for (const [, search] of line.matchAll(LINK)) {
      const query = new URLSearchParams(search.replaceAll("&amp;", "&"));
      if (query.has("alertname")) this.section.linked.push({ pairs: [...query], text: "" });
    }
  }
}

/** @param {string} line */
const isCommonLabel = (line) =>
  (pairsIn(line).length > 0 || /^\W*\w+\W{0,3}[=:]/.test(line)) && !/^\W*Alert\b/.test(line);

/** @param {Alert} alert */
const nameOf = ({ pairs }) => pairs.find(([name]) => name === "alertname")?.[1];

/** @type {(one: Alert, other: Alert) => boolean} */
const isPartOf = (one, other) =>
  one.pairs.every(
    ([name, value]) => name.startsWith("guessed") || other.pairs.some((pair) => pair[0] === name && pair[1] === value),
  );

/**
 * @param {string} text
 * @param {Alert[]} ofJson
 */
function alertsIn(text, ofJson) {
  const sections = sectionsOf(text);
  /** @type {(section: Section, alert: Alert) => Alert} */
  const of = ({ status, title }, alert) => ({ ...alert, status: alert.status ?? status, title });
  const exact = [
    ...ofJson,
    ...sections.flatMap((section) => [...section.listed, ...section.linked].map((alert) => of(section, alert))),
  ];
  const names = [...new Set(exact.flatMap((alert) => nameOf(alert) || []))];
  const titles = new Set(exact.map(({ title }) => title));
  const loose = sections.flatMap((section) => looseAlerts(section.lines).map((alert) => of(section, alert)));
  const labelled = new Set(loose.filter(({ pairs }) => pairs.length).map(({ title }) => title));
  /**
   * Beside alerts that are spelt out, the rest is their summary or somebody's remark, unless it is of another alert.
   * @param {Alert} alert
   */
  function counts(alert) {
    const { pairs, status, text, title } = alert;
    const own = nameOf(alert);
    if (own)
      return (
        !names.includes(own) ||
        !exact.some((other) => isPartOf(alert, other) || (other.isListed && nameOf(other) === own))
      );
    if (exact.length && (!title?.isSure || titles.has(title) || names.some((name) => title.text.includes(name))))
      return false;
    return pairs.length > 0 || Boolean(status && text.trim() && !labelled.has(title));
  }
  const others = loose.filter(counts);
  /**
   * A link that says less than the text around it is that alert's link.
   * @param {Alert} alert
   */
  const isEcho = (alert) => !alert.isListed && others.some((other) => isPartOf(alert, other));
  return [...exact.filter((alert) => !isEcho(alert)), ...others];
}

/** @param {Alert} alert */
function described({ pairs, status, text, title }) {
  const all = [...pairs, ...(title?.common ?? [])];
  const guessed = all
    .filter(([name]) => name.startsWith("guessed "))
    .map(([name, value]) => [name.replace("guessed ", ""), value]);
  const [, pod = ""] = POD_IN_TITLE.exec(` ${title?.text.slice(0, 400) ?? ""}`) ?? [];
  const labels = labelsFrom([...all, ...guessed, ["pod", pod]]);
  const said = [labels.alertname ?? title?.text, ...(text ? [text] : Object.values(labels))];
  return { labels, text: said.filter(Boolean).join("\n"), hasStatus: Boolean(status) };
}

/**
 * `firing` has the `labels` and the `text` of each alert that is not known to be over, and `resolved` those of the rest.
 * Unless `isSure`, the text may as well be lines of a log. `announced` is how many its titles say are firing.
 * @param {string} pasted
 */
export function readNotification(pasted) {
  const text = pasted.slice(0, LONGEST_TEXT).replace(/[\u00a0\u2003]/g, " ");
  // Outside a fence, a chat curls the quotes.
  const json = inJson(text.includes('"labels"') ? text : text.replace(/[\u201c\u201d]/g, '"'));
  // One that stands in a string of another, as in a log line.
  const inner = json.rest.includes('\\"labels\\"') ? inJson(unescaped(json.rest)) : { alerts: [], rest: json.rest };
  // A channel may hold an alert several times, and its last word counts.
  /** @type {Map<string, Alert>} */
  const latest = new Map();
  for (const alert of alertsIn(inner.rest, [...json.alerts, ...inner.alerts])) {
    const identity = JSON.stringify([
      alert.pairs.toSorted(),
      nameOf(alert) ? "" : (alert.title?.text ?? "").split(" | ")[0].trim(),
    ]);
    if (alert.status || !latest.has(identity)) latest.set(identity, alert);
  }
  const alerts = [...latest.values()];
  /** @param {Alert} alert */
  const isOver = ({ status = "" }) => /resolved/i.test(status);
  const firing = alerts.filter((alert) => !isOver(alert));
  return {
    firing: firing.map(described),
    resolved: alerts.filter(isOver).map(described),
    isSure: alerts.some((alert) => nameOf(alert) || alert.title?.isSure || (alert.isListed && alert.status)),
    announced: [...new Set(firing.map(({ title }) => title))].reduce((sum, title) => sum + (title?.count ?? 0), 0),
    isCut: pasted.length > LONGEST_TEXT,
  };
}
