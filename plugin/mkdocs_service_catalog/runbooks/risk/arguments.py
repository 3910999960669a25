"""Sorts a program's words into subcommands, options and operands, as its rule describes them."""

from fnmatch import fnmatchcase

from msgspec import Struct, field

from ..shell import Word
from .rules import Rule


class Option(Struct, frozen=True, gc=False):
    name: str
    value: Word | None
    is_certain: bool
    """False where it may be the value of an unknown option before it."""

    def __str__(self) -> str:
        return f"{self.name}={self.value.text}" if self.value else self.name


class Arguments(Struct):
    rule: Rule
    options: list[Option] = field(default_factory=list)
    operands: list[Word] = field(default_factory=list)
    dashes: int | None = None
    """How many operands come before `--`."""
    is_doubtful: bool = False
    undecided: list[tuple[Rule, Word]] = field(default_factory=list)
    """Words that the shell or the reader fills in where a subcommand of that rule may stand."""


def read_arguments(rule: Rule, words: list[Word]) -> Arguments:
    found = Arguments(rule)
    rest = words[::-1]
    after_unknown = False
    while rest:
        word, rule = rest.pop(), found.rule
        if word.text[:1] == "-" and found.dashes is None and word.text != "-":
            if word.text != "--":
                after_unknown = _read_option(found, word, rest, not after_unknown)
                continue
            found.dashes = len(found.operands)
        elif rule.commands and not found.operands:
            if word.is_literal and word.text in rule.groups:
                found.is_doubtful |= after_unknown
            elif word.is_literal and (subcommand := rule.subcommand(word.text)):
                found.rule = subcommand
            elif not word.is_literal:
                # The verb may yet follow, and be worse than unknown.
                found.is_doubtful = True
                found.undecided.append((rule, word))
                found.rule = rule.subcommand("*") or rule
            elif after_unknown or rule.groups:
                found.is_doubtful |= after_unknown or not any(fnmatchcase(word.text, glob) for glob in rule.groups)
            else:
                found.operands.append(word)
        else:
            found.operands.append(word)
            if rule.has_options_first and len(found.operands) > rule.skip:
                found.operands += reversed(rest)
                break
        after_unknown = False
    return found


def _read_option(found: Arguments, word: Word, rest: list[Word], is_certain: bool) -> bool:
    """Says whether the next word may be the value of an option that the rule does not know."""
    rule, text = found.rule, word.text
    is_one = text[1] == "-" or rule.one_dash or (len(text) == 2 and text != "-=")
    name, equals, tail = text.partition("=")
    # Lazily, since the rest of the word may be the value of any letter.
    pieces = [(name, tail)] if is_one else ((f"-{letter}", text[i + 2 :]) for i, letter in enumerate(text[1:]))
    is_known = True
    for name, tail in pieces:
        value = None
        if equals if is_one else tail.startswith("=") or (tail and (name in rule.values or name in rule.attached)):
            value = Word(tail if is_one else tail.removeprefix("="), word.is_literal, word.start, word.end)
        elif name in rule.values and rest:
            value = rest.pop()
        found.options.append(Option(name, value, is_certain))
        is_known = name in rule.values or name in rule.flags or name in rule.dry_run or name in rule.reads
        if not is_known:
            hides_command = rule.has_options_first or (rule.commands and not value and not found.operands)
            if rule.strict or hides_command or "$" in name or "`" in name:
                found.is_doubtful = True
            is_certain = False
        if value:
            return False
    return not is_known
