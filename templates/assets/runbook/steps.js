// What a runbook's steps are, for one environment and one set of values. It does not touch the page.
import { fieldsOf, filled, placeholderOf, textOf, variablesOf, withoutSecrets } from "./commands.js";

/** @import { Piece } from "./commands.js" */
/** @import { Done } from "./ticks.js" */

/**
 * @typedef {object} Environment
 * @property {string} name
 * @property {string} [context]
 * @property {boolean} [production]
 * @property {boolean} [deployed]
 *
 * @typedef {object} Written A step as the page has it.
 * @property {string} anchor
 * @property {string} number
 * @property {string} text
 * @property {Piece[]} command Empty if it has none.
 * @property {string} [risk]
 * @property {string[][]} [raising] A field, a pattern, and the risk that such a value brings.
 * @property {string[]} [only] The environments that have the step, unless all do.
 * @property {string} [noContext] Why a kube context cannot be added to all of the command.
 *
 * @typedef {object} Runbook
 * @property {string} service
 * @property {string} title
 * @property {string[]} [environments] Those that it tells apart.
 * @property {Written[]} steps
 */

const RISKS = ["read", "unknown", "change", "destructive"];

/** @param {(string | undefined)[]} risks */
export const worst = (risks) => RISKS.findLast((risk) => risks.includes(risk));

/** @type {(step: Written, values: Map<string, string>) => string[][]} */
const raisedBy = ({ raising = [] }, values) =>
  raising.filter(
    ([name, pattern]) => values.get(name) && new RegExp(`^(?:${pattern})$`, "i").test(values.get(name) ?? ""),
  );

/** @type {(step: Written, values: Map<string, string>) => string | undefined} */
const riskOf = (step, values) => worst([step.risk, ...raisedBy(step, values).map(([, , risk]) => risk)]);

/**
 * @param {Runbook} runbook
 * @param {Map<string, string>} values By field.
 * @param {Environment} [environment]
 * @param {string[]} [unaccepted] The fields whose value is from an alert. They fill only the steps that read.
 */
export function stepsOf(runbook, values, environment, unaccepted = []) {
  const variables = runbook.steps.map(({ command }) => variablesOf(textOf(command)));
  const changes = runbook.steps.map((step) => riskOf(step, values) !== "read");
  // `POD=<pod>` changes nothing itself, but a later step may change `$POD`.
  const changed = variables.flatMap(({ used }, at) => (changes[at] ? used : []));
  const isPassedOn = variables.some(({ set }) => set.some((name) => changed.includes(name)));
  return runbook.steps.map((step, at) => {
    const mayChange = changes[at] || (isPassedOn && variables[at].set.length > 0);
    const waitsFor = mayChange ? fieldsOf(step.command).filter((name) => unaccepted.includes(name)) : [];
    return new Step(runbook, step, values, environment, waitsFor);
  });
}

export class Step {
  /**
   * @param {Runbook} runbook
   * @param {Written} written
   * @param {Map<string, string>} offered
   * @param {Environment | undefined} environment
   * @param {string[]} waitsFor The fields that stay empty until their value is accepted.
   */
  constructor(runbook, written, offered, environment, waitsFor) {
    const { anchor, command, only, noContext } = written;
    this.runbook = runbook;
    this.written = written;
    this.environment = environment;
    this.waitsFor = waitsFor;
    this.question = waitsFor.map((name) => `${name} = ${offered.get(name)}`).join(", ");
    this.values = new Map([...offered].filter(([name]) => !waitsFor.includes(name)));
    this.pieces = filled(command, this.values, environment?.context);
    this.command = textOf(this.pieces);
    this.risk = riskOf(written, this.values);
    // With the command in its id, a tick never passes to another step when the runbook is edited.
    this.id = `${environment ? `${environment.name}\n` : ""}${anchor} ${textOf(command)}`;

    this.takesContext = command.some(({ option }) => option);
    this.hasContext = this.takesContext && Boolean(environment?.context);
    this.lacksContext = Boolean(noContext) || (this.takesContext && !this.hasContext);
    this.isAimed = this.hasContext && !noContext;
    this.isGrave = Boolean(environment?.production) && this.risk !== "read";

    const isKnown = environment && runbook.environments?.includes(environment.name);
    this.isHidden = Boolean(only && isKnown && !only.includes(environment.name));
    /** Whether it is shown beside its variants for other environments. */
    this.isOneOfSeveral = Boolean(only && !isKnown);
  }

  /** What the reader must know about the command. */
  get notes() {
    const { written, environment, risk } = this;
    const notes = [];
    if (environment?.context && written.noContext) {
      const part = this.takesContext ? " to all of it" : "";
      notes.push(`Could not add the ${environment.name} context${part}: ${written.noContext}.`);
    }
    for (const name of fieldsOf(this.pieces.filter(({ isRefused }) => isRefused))) {
      notes.push(`The value for ${name} is not filled in here, as it could be taken for code or an option.`);
    }
    const raised = risk !== written.risk && raisedBy(written, this.values).find((each) => each[2] === risk);
    if (raised) notes.push(`The value of ${raised[0]} raises this step to ${risk}.`);
    if (this.isGrave && !this.takesContext && !written.noContext && !written.only) {
      notes.push(
        "This command takes no kube context, so it is the same in every environment. Check what it is aimed at.",
      );
    }
    return notes;
  }

  /** What the chosen environment lacks. */
  get absences() {
    if (!this.environment) return [];
    const { name, context, deployed } = this.environment;
    const absences = [];
    if (deployed === false) absences.push(`${this.runbook.service} is not deployed in ${name}.`);
    if (!context && this.lacksContext) {
      absences.push(
        `No kube context is configured for ${name}. Commands use your current one, so check that it is right.`,
      );
    }
    if (this.isOneOfSeveral) absences.push(`The catalog has no environment ${name}, so the steps of all are shown.`);
    return absences;
  }

  get copyLabel() {
    if (!this.isGrave) return "Copy";
    return this.lacksContext && !this.hasContext ? "Copy without the production context" : "Copy for production";
  }

  /** What to ask before it is copied, if anything. Left in SQL, `'<secret>'` is valid and would become the password. */
  get confirmation() {
    const dropsValue = this.risk === "change" && this.pieces.some(({ isRefused }) => isRefused);
    if (this.risk !== "destructive" && !dropsValue) return "";
    const why = dropsValue ? "lacks a value that you gave" : "is destructive";
    const where = this.isAimed ? ` It is aimed at ${this.environment?.name}.` : "";
    const notes = [...this.absences, ...this.notes].join(" ");
    return `This step of ${this.runbook.service} ${why}.${where} Copy it?\n\n${this.command}\n\n${notes}`.trim();
  }

  /** @returns {Done} */
  get record() {
    const { runbook, written, environment } = this;
    const doubt = this.lacksContext ? " chosen, but its context was not added" : " chosen";
    return {
      runbook: runbook.title,
      number: written.number,
      text: written.text,
      command: withoutSecrets(
        this.pieces,
        written.command,
        runbook.steps.map(({ command }) => command),
      ),
      environment: environment ? environment.name + (this.isAimed ? "" : doubt) : "",
      only: written.only,
    };
  }
}

/**
 * What goes into the clipboard, and what to say once it is there.
 * @param {Step[]} steps
 */
export function copyOf(steps) {
  const lines = steps.flatMap(({ command, written, isOneOfSeveral }) => {
    if (steps.length === 1 || !isOneOfSeveral) return command;
    // An interactive zsh takes a comment for a command, so it may hold no shell syntax.
    return [`# In ${written.only?.join(", ").replace(/[^\p{L}\p{N} ,._-]/gu, "_")}`, command];
  });
  const unfilled = fieldsOf(steps.flatMap(({ pieces }) => pieces).filter(({ value }) => !value)).map(placeholderOf);
  const notes = new Set([...steps.flatMap((step) => step.notes), ...steps.flatMap((step) => step.absences)]);
  if (unfilled.length) notes.add(`Copied with ${unfilled.join(", ")} still to fill in.`);
  return { text: lines.join("\n"), notes: [...notes] };
}
