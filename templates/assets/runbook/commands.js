// The one place where a command, the reader's values and a kube context become what is shown, copied and kept.
import { isSecret } from "../secrets.js";

/**
 * @typedef {object} Piece Of a command: text, a field (it has a `name`) or the place for a context (an `option`).
 * @property {string} text
 * @property {string} [className]
 * @property {string} [option]
 * @property {string} [name]
 * @property {string} [quoting] What a field stands in: `bare`, `single` or `double` quotes, or `plain` for anything else.
 * @property {string} [label] The label of an alert that the field means.
 * @property {boolean} [isPublic] Whether the command plainly uses the field as the name of something.
 * @property {string} [value] What was filled in.
 * @property {boolean} [isRefused] Whether a value was given, but could not be filled in.
 */

const NEEDS_NO_QUOTES = /^[\p{L}\p{N}_@%+:,./-][\p{L}\p{N}_@%+=:,./-]*$/u;

/** @param {Piece[]} pieces */
export const textOf = (pieces) => pieces.map(({ text }) => text).join("");

/** @param {Piece[]} pieces */
export const fieldsOf = (pieces) => [...new Set(pieces.flatMap(({ name }) => name ?? []))];

/** @param {string} field */
export const placeholderOf = (field) => (field.startsWith("$") ? field : `<${field}>`);

/**
 * Returns null where no quoting can keep the value a value.
 * @param {string} value
 * @param {string | undefined} quoting
 * @param {boolean} startsWord
 */
export function quoted(value, quoting, startsWord) {
  if (/\p{Cc}/u.test(value) || (startsWord && /^-\D/.test(value))) return null;
  if (NEEDS_NO_QUOTES.test(value)) return value;
  const inSingle = value.replaceAll("'", "'\\''");
  if (quoting === "bare") return `'${inSingle}'`;
  if (quoting === "single") return inSingle;
  // An interactive shell expands ! inside double quotes, and keeps a backslash before it.
  if (quoting === "double") return value.replace(/[\\"$`]/g, "\\$&").replaceAll("!", `"'!'"`);
  return null;
}

/**
 * @param {Piece[]} source
 * @param {Map<string, string>} values By field.
 * @param {string} [context]
 * @returns {Piece[]}
 */
export function filled(source, values, context) {
  return source.map((piece, index) => {
    if (piece.option && context) return { ...piece, text: ` ${piece.option} ${quoted(context, "bare", false)}` };
    const value = piece.name && values.get(piece.name);
    if (!value) return piece;
    const text = quoted(value, piece.quoting, /\s["']?$/.test(textOf(source.slice(0, index))));
    return text === null ? { ...piece, isRefused: true } : { ...piece, text, value };
  });
}

/**
 * The text for keeping and sharing. A value is a name, and no secret, only if every command of the runbook uses it as
 * one. Any other goes back to its placeholder.
 * @param {Piece[]} pieces
 * @param {Piece[]} source What they were filled from.
 * @param {Piece[][]} commands Of the whole runbook.
 */
export function withoutSecrets(pieces, source, commands) {
  /** @type {(name: string, value: string) => boolean} */
  const isPublic = (name, value) =>
    commands.every((command) =>
      command.every(
        (piece, index) =>
          piece.name !== name || (piece.isPublic && !isSecret(name, value, textOf(command.slice(0, index)))),
      ),
    );
  return textOf(
    pieces.map((piece, at) => (piece.name && piece.value && !isPublic(piece.name, piece.value) ? source[at] : piece)),
  );
}

/**
 * The shell variables that a command sets, and those that it uses.
 * @param {string} command
 */
export function variablesOf(command) {
  /** @param {RegExp} pattern */
  const names = (pattern) => Array.from(command.matchAll(pattern), (match) => match[1] ?? match[2]);
  return { set: names(/(?:^|[\s;&(])(\w+)=|\b(?:for|read(?: -\w+)*) (\w+)/g), used: names(/\$\{?(\w+)/g) };
}
