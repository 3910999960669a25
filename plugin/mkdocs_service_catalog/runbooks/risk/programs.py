"""The risk of one program with its words, and of whatever it runs in turn."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from ...model.insights import Risk
from ..shell import Word
from .arguments import Arguments, Option, read_arguments
from .languages import awk_strings, risk_of_awk, risk_of_mongo, risk_of_sed, risk_of_sql
from .requests import CLIENTS, risks_of_request
from .rules import Rule, programs, risk_of_file, risk_of_variable, words, worst

_SYSTEM_FOLDER = re.compile(
    r"^(?:/usr(?:/local(?:/kafka)?|/lib/postgresql/\d+)?|/opt(?:/\w[\w.-]*)+)?/s?bin/(?=[^/]+$)"
    # Kafka's scripts are run from wherever its archive was unpacked.
    r"|^(?:\./)?bin/(?=kafka-[\w-]+$)|^\S*/(?=kafka-[\w-]+\.sh$)"
)
_FROM_INPUT = Word("$_", False, 0, 0)
_SAYS_NOTHING = re.compile(r"(?:-n\s*)?(?i:q|quit|x)?\s*(?:\n\$_)?")
_TRUE = frozenset({"client", "server", "true"})


class Context(Struct, frozen=True):
    shell: Callable[[str], Risk]
    input: Word | None = None


def called(command: list[Word]) -> tuple[Rule, list[Word]] | None:
    """The program's rule, and the words that it is to read."""
    name, rest = command[0].text.rpartition("/")[2], command[1:]
    if name.startswith("kubectl-"):
        # kubectl finds the plugin `a b-c` in a file named `kubectl-a-b_c`.
        name, *verbs = name.split("-")
        rest = [*(Word(verb.replace("_", "-"), True, 0, 0) for verb in verbs), *rest]
    rule = programs().subcommand(name.removesuffix(".sh") if name.startswith("kafka-") else name)
    return (rule, rest) if rule else None


def risk_of_words(command: list[Word], context: Context) -> Risk:
    path = command[0].text
    if not command[0].is_literal and not re.fullmatch(r"\S*/[\w.-]+", path):
        return "unknown"
    found = called(command)
    if found is None:
        # Runbooks show what to type at the prompt of redis-cli as commands of their own.
        return _risk_at_prompt(command, context) if path.rpartition("/")[2].isupper() else "unknown"
    rule, rest = found
    if rule.language == "find":
        risks = [*_risks_of_find(rest, context)]
    else:
        arguments = read_arguments(rule, rest)
        risks = _own_risks(arguments)
        if arguments.rule.runs:
            risks += _inner_risks(arguments, context)
        if arguments.rule.language:
            risks += _risks_of_code(arguments, context)
    # Anything may hide behind `./kubectl`.
    if "/" in path and "/" in _SYSTEM_FOLDER.sub("", path):
        risks.append("unknown")
    return worst(*risks)


def _own_risks(arguments: Arguments) -> list[Risk]:
    rule, options = arguments.rule, arguments.options
    is_dry = _is_dry(arguments)
    risks: list[Risk] = ["unknown"] if arguments.is_doubtful or (rule.commands and arguments.operands) else []
    if not is_dry:
        only_reads = rule.reads and any(option.name in rule.reads and _is_on(option) for option in options)
        risks.append("read" if only_reads else rule.risk)
        if rule.operands:
            operands = " ".join(word.text for word in arguments.operands)
            risks += (risk for pattern, risk in rule.operands if pattern.fullmatch(operands))
    spellings = []
    for option in options:
        spellings.append(option.name)
        if option.value:
            spellings.append(f"{option.name}={option.value.text}")
            if option.name in rule.writes and option.value.text != "-":
                risks.append(risk_of_file(option.value.text))
    for pattern, risk in rule.options:
        # A dry run holds back what is done to the target, but not a file that is written or a hook that runs.
        if any(map(pattern.fullmatch, spellings)) and not (is_dry and risk == "destructive"):
            risks.append(risk)
    return risks


def _is_dry(arguments: Arguments) -> bool:
    is_dry = False
    for option in arguments.options:
        if option.name in arguments.rule.dry_run:
            if not _is_on(option):
                return False
            is_dry = True
    return is_dry


def _is_on(option: Option) -> bool:
    return option.is_certain and (not option.value or option.value.text in _TRUE)


def inner_words(arguments: Arguments) -> list[Word]:
    """The command that a wrapper runs."""
    rule = arguments.rule
    if not rule.runs.startswith("after --"):
        return arguments.operands[rule.skip :]
    inner = arguments.operands[rule.skip if arguments.dashes is None else arguments.dashes :]
    program = rule.runs.removeprefix("after --").strip()
    return [Word(program, True, 0, 0), *inner] if program else inner


def _inner_risks(arguments: Arguments, context: Context) -> Iterator[Risk]:
    rule = arguments.rule
    if rule.runs == "command" and _is_dry(arguments):
        return
    inner = inner_words(arguments)
    if rule.runs.startswith("after --") and arguments.dashes is None and arguments.operands[rule.skip :]:
        yield "unknown"
    if rule.runs == "command":
        while inner and re.match(r"\w+=", inner[0].text):
            yield risk_of_variable(inner.pop(0).text, is_for_command=True)
    if not inner:
        yield rule.alone
    elif rule.runs == "joined":
        code = Word(" ".join(word.text for word in inner), all(word.is_literal for word in inner), 0, 0)
        yield _risk_of_shell(code, context)
    elif rule.runs == "xargs":
        marks = [o.value.text if o.value else "{}" for o in arguments.options if o.name in ("-I", "-i", "--replace")]
        yield risk_of_words(_filled(inner, marks) if marks else [*inner, _FROM_INPUT], Context(context.shell))
    else:
        yield risk_of_words(inner, context)


def _filled(command: list[Word], marks: list[str]) -> list[Word]:
    for mark in marks:
        command = [Word(w.text.replace(mark, "${_}"), False, 0, 0) if mark in w.text else w for w in command]
    return command


def _risk_of_shell(code: Word, context: Context) -> Risk:
    """A value that is put into code can be code."""
    return worst(context.shell(code.text), "read" if code.is_literal else "unknown")


def _risks_of_code(arguments: Arguments, context: Context) -> Iterator[Risk]:
    rule, operands = arguments.rule, arguments.operands
    if rule.language in CLIENTS:
        yield from risks_of_request(arguments, has_input=context.input is not None)
        return
    code = [option.value for option in arguments.options if option.name in rule.code and option.value]
    names = {option.name for option in arguments.options}
    match rule.language:
        case "shell":
            code = operands[:1] if "-c" in names else [context.input] if context.input and not operands else []
            yield _risk_of_shell(code[0], context) if code else "unknown"
        case "script":
            yield from (_risk_of_shell(word, context) for word in code)
        case "sql":
            if not rule.code:
                code = operands[rule.skip :]
            if not code and context.input:
                code = [context.input]
            yield from (risk_of_sql(word.text) for word in code)
            yield "read" if code or names & {"-l", "--list", "--version"} else "unknown"
        case "mongo":
            yield from (worst(risk_of_mongo(word.text), "read" if word.is_literal else "unknown") for word in code)
            yield "read" if code else "unknown"
        case "sed" | "awk":
            judge = risk_of_sed if rule.language == "sed" else risk_of_awk
            for word in code or operands[:1]:
                yield worst(judge(word.text), "read" if word.is_literal else "unknown")
                yield from (context.shell(start) for start in awk_strings(word.text, after="system"))
        case "redis":
            if operands:
                yield _risk_at_prompt(operands, context)
            elif not names & words("databases", "redis_modes"):
                lines = [line.split() for line in context.input.text.splitlines()] if context.input else []
                yield "read" if context.input and context.input.is_literal else "unknown"
                yield from (_risk_at_prompt([Word(t, True, 0, 0) for t in line], context) for line in lines if line)
        case "socket":
            yield "unknown" if context.input and not _SAYS_NOTHING.fullmatch(context.input.text) else "read"
        case "module":
            yield "read" if code else "unknown"
        case "files":
            yield from (risk_of_file(word.text) for word in operands)
        case "variables":
            yield from (risk_of_variable(word.text) for word in operands)


def _risk_at_prompt(command: list[Word], context: Context) -> Risk:
    return risk_of_words([Word("redis>", True, 0, 0), *command], context)


def _risks_of_find(expression: list[Word], context: Context) -> Iterator[Risk]:
    rest = expression[::-1]
    while rest:
        word = rest.pop()
        if word.text in ("-exec", "-execdir", "-ok", "-okdir"):
            inner = []
            while rest and (part := rest.pop()).text not in (";", "+"):
                inner.append(part)
            yield risk_of_words(_filled(inner, ["{}"]), Context(context.shell)) if inner else "unknown"
        elif word.text == "-delete":
            yield "destructive"
        elif word.text.startswith(("-fprint", "-fls")):
            yield "change"
        elif word.text in words("shell", "find_values"):
            del rest[-1:]
        elif word.text.startswith("-"):
            yield "read" if word.text in words("shell", "find_flags") else "unknown"
        elif not word.is_literal and word is not expression[0]:
            yield "unknown"
