// What may outlast the page: in the notes, in storage or in an address.
// In doubt a value may not, and only a detail is lost.

const ANYWHERE =
  /pass|pwd|secret(?!.?name)|token|key|cred|jwt|auth(?!or\b)|dsn|bearer|cookie|session|signature|private|webhook|conn\w*.?str|licen[cs]e/i;
const AS_A_WORD = /(?:^|[^a-z])(?:pw|pin|[th]?otp|mfa|2fa|pat|psk|sas|sig|salt|seed|hmac|pem)(?![a-z])/i;
// As in `--password <x>`, `PGPASSWORD=<x>` and `X-Api-Key: <x>`.
const LABEL = /(?:\s--?([\w-]+)\s+|([\w-]+)["']?[=:]\s*)["']?$/;
// Words, a path, a host or an address. A URL may have nothing before or after its host but a short path.
const NAME = /^(?:[\p{L}\p{N} _.:/,()[\]-]+|[\w.-]+@[\w.-]+|[\w./:-]+@sha256:[\da-f]+)$/u;
const URL_WITH_PATH = /:\/\/[^/]*\/(?![a-z/_-]{0,24}$)/;
const ISSUED =
  /\beyJ[\w-]{6}|\b(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|[sr]k[_-](?:live|test|proj|ant)|hv[sbr]\.|A[KS]IA[A-Z\d]{8}|AIza)|^(?:bearer|basic) |(?:password|passwd|pwd|token):|^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
// Random, but names of things.
const KNOWN_ID = /\b(?:i|vol)-[\da-f]{17}\b|sha256:[\da-f]{64}|\bvmss[\da-z]{6}\b/g;
const ASSIGNED =
  /(?<![\w-])([\w-]{2,60})(\\?["'*`]{0,3} ?[=:][*` ]{0,4}|(?<=\b(?:password|passwd|bearer|basic)|--[\w-]{2,40}) )/gi;
const VALUE =
  /(?<=\\")(?:(?!\\").){1,999}|(?<=")(?:[^"\\\n]|\\.){1,999}|(?<=')[^'\n]{1,999}|(?:(?:bearer|basic) )?[^\s"'\\{[]+/iy;
const LOGIN = /(?<=:\/\/)[^\s/"]{1,999}(?=@)/g;
// No name stands before these: a header's cookies, Redis's `AUTH` and MySQL's `-p`.
const UNNAMED =
  /(?<=\b[Cc]ookie: ?)[\w.-]{1,99}=[^\s;"]*(?:; ?[\w.-]{1,99}=[^\s;"]*)+|(?<=\bAUTH )[^\s"'\\]+|(?<= -p)(?<=\b(?:mysql|mariadb).{0,200})[^\s"\\]+/g;
// The port of `instance = auth-api:8080` is not the value of a setting.
const IN_AN_INSTANCE = /\binstance\W{1,6}[\w.-]*$/;
const PEM = /-----BEGIN [A-Z ]+-----[^-]*/g;

/** @param {string} name */
const isSecretName = (name) => ANYWHERE.test(name) || AS_A_WORD.test(name.replace(/([a-z])([A-Z])/g, "$1 $2"));

/**
 * Words change between letters, capitals and digits far less often than a generated value does.
 * @param {string} word
 */
function isRandom(word) {
  const runs = word.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g)?.length ?? 0;
  const isMixed = /[a-z]/.test(word) && /[A-Z]/.test(word);
  if (isMixed) return word.length >= 8 && runs * 3 > word.length;
  return word.length > 30 || (word.length > 12 && runs > 3) || (word.length >= 20 && /\d/.test(word));
}

/** @param {string} text */
const looksIssued = (text) =>
  ISSUED.test(text) || (text.replace(KNOWN_ID, "").match(/[A-Za-z\d]+/g) ?? []).some(isRandom);

/** @param {string} value */
export const isPlain = (value) => NAME.test(value) && !URL_WITH_PATH.test(value) && !looksIssued(value);

/**
 * @param {string} name Of a field in a command.
 * @param {string} value
 * @param {string} textBefore
 */
export function isSecret(name, value, textBefore) {
  const [, option, setting] = LABEL.exec(textBefore.slice(-200)) ?? [];
  return isSecretName(name) || isSecretName(option ?? setting ?? "") || !isPlain(value);
}

/**
 * A pasted text with an ellipsis for whatever looks like a secret.
 * @param {string} pasted
 * @param {(word: string) => unknown} isKnown Tells the catalog's own words.
 */
export function blanked(pasted, isKnown) {
  const text = pasted.replace(PEM, "\u2026").replace(LOGIN, "\u2026").replace(UNNAMED, "\u2026");
  let kept = "";
  let done = 0;
  for (const { 0: whole, 1: name, 2: between, index } of text.matchAll(ASSIGNED)) {
    if (index < done || !(isSecretName(name) || /^basic$/i.test(name))) continue;
    const end = index + whole.length;
    const [quote = ""] = /^\\?["']/.exec(text.slice(end, end + 2)) ?? [];
    VALUE.lastIndex = end + quote.length;
    const value = VALUE.exec(text);
    if (!value) continue;
    const isPort = between === ":" && /^\d{2,5}\W?$/.test(value[0]);
    if (isPort && IN_AN_INSTANCE.test(text.slice(Math.max(0, index - 270), index))) continue;
    // As in "password authentication failed".
    const isNextWord = /^:? $/.test(between) && /^[a-z]+\W?$/i.test(value[0]);
    if (isNextWord && isKnown(value[0].replace(/\W$/, ""))) continue;
    kept += `${text.slice(done, value.index)}\u2026`;
    done = VALUE.lastIndex;
  }
  return (kept + text.slice(done)).replace(/(?<!\\)[\w.+-]{8,}/g, (word) =>
    looksIssued(word) && !isKnown(word) ? "\u2026" : word,
  );
}
