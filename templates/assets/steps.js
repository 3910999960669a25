// One step: its mark, its tick, its Copy button and what it says, all drawn from one environment and one set of values.
window.scSteps = (() => {
  const { fill, refusesValue, textOf, unfilled, withoutSecrets } = window.scCommands;
  const { button, copy, make, relabel, say } = window.scControls;
  const RISKS = ["read", "unknown", "change", "destructive"];
  const worst = (risks) => RISKS.findLast((risk) => risks.includes(risk));

  function mark(badge, risk, text) {
    if (badge && !badge.matches(`.sc-${risk}`)) Object.assign(badge, { className: `sc-badge sc-${risk}`, textContent: text });
  }

  // Anything that it has to say goes below `place`, where it cannot move the button that was just tapped.
  async function copySteps(steps, place, notes) {
    const records = steps.map((step) => step.recorder());
    const names = [...new Set(steps.flatMap(({ element }) => unfilled(element)))].map((name) => (name.startsWith("$") ? name : `<${name}>`));
    const absences = new Set(steps.flatMap((step) => step.absences()));
    const lines = steps.flatMap((step) => [...(steps.length > 1 ? step.label() : []), textOf(step.element)]);
    if (!(await copy(lines.join("\n")))) {
      say(place, [...notes, "The browser refused to copy. Select the text instead."]);
      return "Failed";
    }
    for (const record of records) record();
    say(place, [...new Set([...notes, ...absences]), ...(names.length ? [`Copied with ${names.join(", ")} still to fill in.`] : [])]);
    return "Copied";
  }

  function enhance(element, { service, runbook, ticks, known, accept }) {
    const command = element.querySelector(".sc-command");
    const number = element.querySelector(".sc-step-head > a").textContent;
    const text = element.querySelector(".sc-step-text").textContent.trim();
    // With the command in its id, a tick never passes to another step when the runbook is edited.
    const ownId = `${element.id.split("/").pop()} ${textOf(element)}`;
    const ownRisk = element.dataset.risk;
    const raising = JSON.parse(element.dataset.raising ?? "[]");
    const only = JSON.parse(element.dataset.environments ?? "null");
    const fields = unfilled(element);
    const namesOf = (pattern) => Array.from(textOf(element).matchAll(pattern), (match) => match[1] ?? match[2]);
    const variables = { set: namesOf(/(?:^|[\s;&(])(\w+)=|\b(?:for|read(?: -\w+)*) (\w+)/g), used: namesOf(/\$\{?(\w+)/g) };
    const step = { element, risk: ownRisk, notes: [], waitsFor: [], variables, draw, recorder, absences, label, riskWith };
    let environment;

    const id = () => (environment ? `${environment.name}\n${ownId}` : ownId);
    const hasContext = () => Boolean(environment?.context && element.querySelector("[data-option]"));
    const isAimed = () => hasContext() && !element.dataset.noContext;
    const lacksContext = () => Boolean(element.dataset.noContext || (!hasContext() && element.querySelector("[data-option]")));
    const isSettled = () => !only || Boolean(known?.includes(environment?.name));

    function absences() {
      if (!environment) return [];
      return [
        environment.deployed === false && `${service} is not deployed in ${environment.name}.`,
        !environment.context && lacksContext() && `No kube context is configured for ${environment.name}. Commands use your current one, so check that it is right.`,
        !isSettled() && `The catalog has no environment ${environment.name}, so the steps of all are shown.`,
      ].filter(Boolean);
    }

    // An interactive zsh takes a comment for a command, so it may hold no shell syntax.
    function label() {
      return isSettled() ? [] : [`# In ${only.join(", ").replace(/[^\p{L}\p{N} ,._-]/gu, "_")}`];
    }

    function record() {
      const doubt = lacksContext() ? " chosen, but its context was not added" : " chosen";
      const where = environment ? environment.name + (isAimed() ? "" : doubt) : "";
      return { runbook, number, text, command: withoutSecrets(element), environment: where, ...(only && { only }) };
    }

    // The clipboard answers later, and by then the page may show something else. An override of ticks.js may keep no copies.
    function recorder() {
      const taken = [id(), record()];
      return () => ticks.copied?.(...taken);
    }

    function agreed() {
      const where = isAimed() ? ` It is aimed at ${environment.name}.` : "";
      const why = step.risk === "destructive" ? "is destructive" : "lacks a value that you gave";
      return confirm(`This step of ${service} ${why}.${where} Copy it?\n\n${textOf(element)}\n\n${[...absences(), ...step.notes].join(" ")}`.trim());
    }

    // Left in SQL, `'<secret>'` is valid and would become the password.
    const asksFirst = () => step.risk === "destructive" || (step.risk === "change" && refusesValue?.(element));
    const copier = command && button("Copy", () => (!asksFirst() || agreed() ? copySteps([step], command, step.notes) : undefined));
    command?.append(copier);

    const box = make("input", { type: "checkbox", autocomplete: "off", ariaLabel: `Step ${number} done` });
    const time = make("span");
    element.querySelector(".sc-step-head").append(make("label", { className: "sc-tick" }, time, box));
    box.addEventListener("change", () => {
      if (box.checked) ticks.set(id(), record());
      else ticks.remove(id());
      drawTick();
    });

    function drawTick() {
      const tick = ticks.get(id());
      box.checked = Boolean(tick);
      time.textContent = tick ? `Done ${new Date(tick.time).toLocaleString([], { dateStyle: "short", timeStyle: "short" })}` : "Done";
    }

    const raisedBy = (values) => raising.filter(([name, pattern]) => values.get(name) && new RegExp(`^(?:${pattern})$`, "i").test(values.get(name)));

    function riskWith(values) {
      return worst([ownRisk, ...raisedBy(values).map(([, , risk]) => risk)]);
    }

    function drawRisk(values) {
      const raised = raisedBy(values);
      step.risk = element.dataset.risk = riskWith(values);
      mark(element.querySelector(".sc-step-head > .sc-badge"), step.risk, step.risk);
      if (step.risk !== ownRisk) step.notes.push(`The value of ${raised.find(([, , risk]) => risk === step.risk)[0]} raises this step to ${step.risk}.`);
      const isGrave = Boolean(environment?.production) && step.risk !== "read";
      if (isGrave && !element.querySelector("[data-option]") && !element.dataset.noContext && !only) {
        step.notes.push("This command takes no kube context, so it is the same in every environment. Check what it is aimed at.");
      }
      const warning = lacksContext() && !hasContext() ? "Copy without the production context" : "Copy for production";
      relabel(copier, isGrave ? warning : "Copy");
      command.classList.toggle("sc-grave", isGrave);
    }

    let question;
    function drawQuestion(values) {
      const said = step.waitsFor.map((name) => `${name} = ${values.get(name)}`).join(", ");
      if (said === (question?.dataset.said ?? "")) return;
      question?.remove();
      question = null;
      if (!said) return;
      const accepter = button("Accept", () => {
        accept(step.waitsFor);
        copier.focus();
      });
      question = make("div", { className: "sc-question" }, make("span", {}, "The alert says ", make("samp", {}, said), ". Is that what this step is to act on?"), accepter);
      question.dataset.said = said;
      element.insertBefore(question, element.querySelector(":scope > .sc-expect"));
    }

    // `outside` are the fields whose value the reader has not accepted.
    function draw(offered, chosen, outside = [], isPassedOn = false) {
      environment = chosen;
      element.hidden = Boolean(only) && isSettled() && !only.includes(environment.name);
      drawTick();
      if (!command) return;
      const mayChange = riskWith(offered) !== "read" || (isPassedOn && variables.set.length > 0);
      step.waitsFor = mayChange ? fields.filter((name) => outside.includes(name)) : [];
      const values = new Map([...offered].filter(([name]) => !step.waitsFor.includes(name)));
      step.notes = fill(element, values, environment);
      drawRisk(values);
      say(command, step.notes);
      drawQuestion(offered);
    }

    return step;
  }

  return { copySteps, enhance, mark, worst };
})();
