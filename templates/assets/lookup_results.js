// Shows the lookup's answer to a text, which may be a notification of several alerts.
import { counted, make } from "./dom.js";
import { withLabels } from "./labels.js";
import { readNotification } from "./notification.js";
import {
  badge,
  disabledBadge,
  link,
  ownership,
  paged,
  present,
  quiet,
  results,
  runbookBadges,
  title,
} from "./results.js";
import { shareBox } from "./share.js";

/** @import { Answer, Lookup, Match } from "./lookup.js" */
/** @import { Catalog } from "./lookup_index.js" */
/** @import { Piece } from "./lookup_terms.js" */
/** @typedef {Answer & { labels: Record<string, string> }} Labelled */

const MOST_ALERTS = 20;

/** @param {import("./results.js").Children} children */
const excerpt = (...children) => make("p", { className: "sc-excerpt" }, ...children);

/** @param {Piece[]} pieces */
const marked = (pieces) => pieces.map(({ text, isMarked }) => (text && isMarked ? make("mark", {}, text) : text));

/**
 * Keeps the longest match and what surrounds it.
 * @param {Piece[]} pieces
 * @returns {Piece[]}
 */
function shortened(pieces) {
  const best = pieces.reduce((a, b) => (b.isMarked && (!a.isMarked || b.text.length > a.text.length) ? b : a));
  const start = pieces.slice(0, pieces.indexOf(best)).reduce((sum, piece) => sum + piece.text.length, 0);
  const text = pieces.map((piece) => piece.text).join("");
  const from = start > 100 ? text.lastIndexOf(" ", start - 70) + 1 : 0;
  const space = text.indexOf(" ", Math.max(from + 220, best.isMarked ? start + best.text.length : 0));
  const to = space < 0 ? text.length : space;
  let at = 0;
  const kept = pieces.map((piece) => {
    const offset = at;
    at += piece.text.length;
    return { ...piece, text: piece.text.slice(Math.max(0, from - offset), Math.max(0, to - offset)) };
  });
  return [{ text: from ? "\u2026 " : "" }, ...kept, { text: to < text.length ? " \u2026" : "" }];
}

/**
 * @param {Match} match
 * @param {Labelled} answer
 * @param {Catalog["alerts"]} alerts
 */
function itemOf({ service, runbook, alert, why, isAlert, isStranger, reason }, { highlight, labels }, alerts) {
  const name = service && [
    link(withLabels(service.url, labels), marked(highlight(service.name))),
    ...(disabledBadge(service) || []),
  ];
  if (!runbook) {
    const plain = reason === "first" ? "The text names this service." : "It has no runbooks.";
    const lines = why?.map(([before, matched, after]) =>
      excerpt(before, before ? make("mark", {}, matched) : matched, after),
    );
    return make("li", {}, title(name), service && quiet(ownership(service)), lines ?? excerpt(plain));
  }
  const severity = runbook.severity ? badge("off", runbook.severity) : [];
  const badges = isAlert ? [...badge("generated", "Alert"), ...severity] : runbookBadges(runbook);
  const heading = link(withLabels(runbook.url, labels), marked(highlight(runbook.title)));
  const answered = isAlert ? undefined : alert;
  const summary = answered && alerts.find((each) => each.name === answered)?.summary;
  return make(
    "li",
    {},
    title(heading, badges, isStranger && !alert && badge("off", "Another service")),
    service && quiet(name, " \u00b7 ", ownership(service)),
    answered && excerpt("Alert: ", make("mark", {}, answered), summary && ` \u00b7 ${summary}`),
    runbook.text && !summary && excerpt(marked(shortened(highlight(runbook.text)))),
  );
}

/** @param {Answer} answer */
function statusOf({ matches, nothing }) {
  if (!matches.length) return nothing || "No match. Try the error message alone, or the name of the service.";
  const [{ reason, service, runbook, summary, isAlert, isStranger }] = matches;
  if (isAlert && reason !== "alert") return "An alert has some of the same words. Check what it means.";
  const alike = matches.filter((match) => match.reason === reason && !match.isAlert);
  const subject = matches.find((match) => match.reason === "first")?.service;
  switch (reason) {
    case "alert": {
      const none = "No runbook answers this alert, so start from what it means.";
      const answers = alike.length ? `${counted(alike.length, "runbook")} for this alert.` : none;
      return subject ? `${answers} It concerns ${subject.name}.` : answers;
    }
    case "name":
      return `${counted(alike.length, "runbook")} of this name.`;
    case "first": {
      const advice = runbook ? ", so start with its first response" : "";
      const others = matches.some((match) => match.isStranger)
        ? " The runbooks marked below are of other services."
        : "";
      return `No runbook of ${service?.name} clearly fits${advice}.${others}`;
    }
    case "quote": {
      const several = "Several runbooks quote part of this text. Check the service.";
      const quoting = alike.length > 1 ? several : "One runbook quotes this error.";
      return isStranger ? `${quoting} It is of ${service?.name}, and the text comes from ${subject?.name}.` : quoting;
    }
    case "words":
      return "These runbooks have some of the same words. Check the symptoms.";
    case "found":
      return summary ?? `${counted(alike.length, "matching service")}.`;
    case "service": {
      const others = matches.filter((match) => match.reason === "found").length;
      const whose = alike.every((match) => match.service === service) ? service?.name : "these services";
      return `Runbooks of ${whose}${others ? `, then ${counted(others, "other matching service")}` : ""}.`;
    }
  }
}

/**
 * What is known of a notification besides its firing alerts.
 * @param {ReturnType<typeof readNotification>} notification
 */
function remarksOn({ firing, resolved, announced, isCut }) {
  const isUnsure = firing.length > 1 && firing.some(({ hasStatus }) => !hasStatus);
  return [
    resolved.length > 0 && `${counted(resolved.length, "resolved alert")} left out.`,
    announced > firing.length && `The title counts ${announced} firing alerts, but the text does not list them all.`,
    isUnsure && "The text does not say which are still firing.",
    isCut && "The text is too long, so its end was not read.",
  ];
}

/**
 * The best result, as a title and a link.
 * @param {Labelled} answer
 * @returns {[string, string][]}
 */
function bestOf({ matches: [best], labels }) {
  const url = (best?.runbook ?? best?.service)?.url;
  if (!url) return [];
  return [[[best.runbook?.title, best.service?.name].filter(Boolean).join(" \u00b7 "), withLabels(url, labels)]];
}

/**
 * A runbook's file may be named after an alert that no rule here defines.
 * @param {Answer} answer
 */
const alertOf = ({ matches: [best] }) =>
  best?.alert ?? (best?.reason === "name" ? best.runbook?.names?.[0] : undefined);

/**
 * @param {Lookup} lookup
 * @param {Catalog} catalog
 * @param {string} text
 * @param {boolean} isFromLink The text is the labels of the address.
 */
export function showLookup(lookup, { alerts }, text, isFromLink) {
  const notification = readNotification(text);
  const { firing, resolved } = notification;
  /** @type {(status: (string | false)[], ...content: import("./results.js").Children) => void} */
  const show = (status, ...content) => present("lookup-results", status.filter(Boolean).join(" "), ...content);
  /** @type {(matches: Match[], answer: Labelled, first: number) => import("./dom.js").Child[]} */
  const listOf = (matches, answer, first) => results(matches, first, "results", (one) => itemOf(one, answer, alerts));

  /**
   * @param {Labelled} answer
   * @param {string} before
   * @param {(string | false)[]} after
   */
  function showOne(answer, before = "", after = []) {
    /** @type {Match[]} */
    const services = answer.services.map((found) => ({ ...found, reason: "found" }));
    show(
      [before, statusOf(answer), ...after],
      listOf(answer.matches, answer, 8),
      services.length > 0 && [make("h3", {}, "Matching services"), ...listOf(services, answer, 3)],
      answer.matches.length > 0 && shareBox(() => bestOf(answer)),
    );
  }

  // Only an alert's labels go on to its runbook. In a log line, the same words may mean anything.
  const whole = notification.isSure ? undefined : lookup.answer(text, firing[0]?.labels);
  const named = whole && alertOf(whole);
  if (whole && !((named || isFromLink) && firing.length + resolved.length)) return showOne({ ...whole, labels: {} });
  if (!firing.length) {
    const answer = lookup.answer(resolved.map((each) => each.labels.alertname ?? each.text).join("\n"));
    const verdict = `Nothing is firing: the text has only ${counted(resolved.length, "resolved alert")}.`;
    return showOne({ ...answer, labels: {} }, verdict);
  }

  // A template may name the alert once, above all of them.
  const names = new Set([named, ...[...firing, ...resolved].map(({ labels }) => labels.alertname)].filter(Boolean));
  /** @param {(typeof firing)[number]} alert */
  function answerTo({ labels, text: own }) {
    const answer = lookup.answer(own, labels);
    const isNameless = !labels.alertname && !alertOf(answer) && names.size === 1;
    return { ...(isNameless ? lookup.answer(`${[...names]}\n${own}`, labels) : answer), labels };
  }
  if (firing.length === 1) return showOne(answerTo(firing[0]), "", remarksOn(notification));

  /** @param {(typeof firing)[number]} alert */
  function alertItem(alert) {
    const answer = answerTo(alert);
    const { alertname = alertOf(answer) ?? "An alert", ...labels } = answer.labels;
    const pairs = Object.entries(labels).flatMap(([key, value]) => [make("code", {}, `${key} = ${value}`), " "]);
    const heading = [make("h3", {}, alertname), make("p", { className: "sc-alert-labels" }, pairs)];
    return make("div", { className: "sc-alert" }, heading, quiet(statusOf(answer)), listOf(answer.matches, answer, 3));
  }
  const noun = firing.every(({ hasStatus }) => hasStatus) ? "firing alert" : "alert";
  show(
    [`${counted(firing.length, noun)}.`, ...remarksOn(notification)],
    paged(make("div"), firing, MOST_ALERTS, "alerts", alertItem),
    shareBox(() => firing.map(answerTo).flatMap(bestOf)),
  );
}
