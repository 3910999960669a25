"""Finds the line on which a command ends, as Bash does when the command is pasted.

The tree-sitter grammar cannot tell: it is made for editors, so it closes by itself a heredoc that is still open.
"""

import re
from functools import lru_cache
from typing import NamedTuple

_QUOTED = r"""'[^']*+'|\$'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
_NESTED = r"\$\(\(|\$\(|\$\{"
_IN_COMMAND = re.compile(
    rf"""(?P<blank>[ \t]++|\\\n|(?<=[ \t])\\[ \t]++\n)
    |(?P<heredoc><<-?(?!<))[ \t]*+(?P<end>(?:'[^'\n]*+'|"[^"\n]*+"|\\.|[^\s;&|()<>'"\\])++)
    |(?P<operator>\n|;;&|;;|;&|&&|\|\||\|&|[<>]\(|<<<|&>|[<>]&|>\||\(\(|\([ \t]*+\)|[;&|()<>])
    |(?P<word>{_QUOTED}|{_NESTED}|\$\$|\\.|[^ \t\n;&|()<>'"`\\$]++|.)""",
    re.VERBOSE | re.DOTALL,
)
_IN_STRING = re.compile(rf'`(?:[^`\\]|\\.)*+`|{_NESTED}|\$\$|\\.|[^"`\\$]++|.', re.DOTALL)
_IN_EXPANSION = re.compile(rf"""{_QUOTED}|{_NESTED}|\$\$|\\.|[^"'`\\$(){{}}]++|.""", re.DOTALL)
_SIMPLE_LINE = re.compile(
    r"""(?:[^\n'"`\\(){}\[#;&$<\u00a0]++|\$(?!')|<(?!<)|'[^'\n]*+'|"(?:[^\n"`\\$]|\\.|\$(?![({]))*+")*+(?<![| \t])\n""",
    re.VERBOSE,
)
"""Words, closed quotes and pipes, as most commands are. Nothing in it can go on to the next line."""
_KEYWORD = re.compile(r"\W(?:if|case|for|select|while|until|function)\b")
_ARGUMENTS = re.compile(r"(?:[\w./:=,@%+-]++ )*+")
_STRAY_BACKSLASH = re.compile(r"(?<=[ \t])\\[ \t](?:[ \t]*+\n|-\S)")
_WORD_ENDS = " \t\n;&|()<>"
_OPENERS = frozenset({'"', "${", "$(", "$((", "'", "`"})
"""A quote or backtick is a token by itself only if it never closes."""
_BLOCKS = {"if": "fi", "{": "}", "[[": "]]", "case": "in"} | dict.fromkeys(("for", "select", "while", "until"), "done")
_LEADS_A_COMMAND = frozenset("if then elif else while until do { ! time coproc".split())
_ARITHMETIC, _IN_ARITHMETIC, _LIST, _PATTERN = "))", "inner)", "list)", "pattern)"


class Ending(NamedTuple):
    offset: int
    """Just after the line break that ends the command, or the end of the text."""
    lacks: str = ""
    """What the shell still waits for there."""
    in_heredoc: bool = False


def command_end(text: str, start: int = 0) -> Ending:
    """`text` ends in a line break."""
    return _Reader(text, start).read()


def is_simple(command: str) -> bool:
    return bool(_SIMPLE_LINE.fullmatch(f"{command}\n")) and not _KEYWORD.search(f" {command}")


@lru_cache(maxsize=1024)
def slip_in(command: str) -> str:
    """Says what would keep the shell from reading the command as its author does, if anything."""
    if is_simple(command):
        return ""
    text, position = f"{command}\n", 0
    while position < len(text):
        reader = _Reader(text, position)
        ending = reader.read()
        if reader.slip:
            return reader.slip
        if ending.in_heredoc:
            return f'no line holds just "{ending.lacks}", so its heredoc never ends. Do not indent that word.'
        if ending.lacks:
            return f"the shell would wait for {ending.lacks}."
        position = ending.offset
    return ""


class _Reader:
    def __init__(self, text: str, position: int) -> None:
        self._text, self._position = text, position
        self._open: list[str] = []
        """For each construct that is open, a quote's opening or a block's closing word."""
        self._heredocs: list[re.Match[str]] = []
        self._at_command = True
        self._in_word = False
        self._goes_on = False
        """After `|`, `&&` or a function's name."""
        self._names_function = False
        self.slip = ""

    @property
    def _top(self) -> str:
        return self._open[-1] if self._open else ""

    def read(self) -> Ending:
        while self._position < len(self._text):
            if self._top in ("'", "`"):
                break
            if self._top in ('"', "${", _ARITHMETIC, _IN_ARITHMETIC):
                self._read_text()
            elif self._read_command() == "\n":
                if word := self._skip_heredocs():
                    return Ending(len(self._text), word, in_heredoc=True)
                if not self._open and not self._goes_on:
                    return Ending(self._position)
        shown = {"${": "}", "$(": ")", "in": "esac", _PATTERN: "esac", _LIST: ")", _IN_ARITHMETIC: ")"}
        return Ending(
            len(self._text), f"a closing {shown.get(self._top, self._top)}" if self._open else "its next line"
        )

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        match = pattern.match(self._text, self._position)
        assert match
        self._position = match.end()
        return match

    def _read_text(self) -> None:
        top = self._top
        token = self._take(_IN_STRING if top == '"' else _IN_EXPANSION)[0]
        if (top, token) in (('"', '"'), ("${", "}"), (_IN_ARITHMETIC, ")")):
            self._open.pop()
        elif (top, token) == (_ARITHMETIC, ")"):
            self._open.pop()
            if self._text.startswith(")", self._position):
                self._position += 1
            else:
                # It was `((a); b)`: a subshell within a subshell.
                self._open.append(")")
        elif token == "(" and top in (_ARITHMETIC, _IN_ARITHMETIC):
            self._open.append(_IN_ARITHMETIC)
        elif (top, token) != ('"', "'"):
            self._enter(token)

    def _enter(self, token: str) -> None:
        if token in _OPENERS:
            self._open.append(_ARITHMETIC if token == "$((" else token)
            self._at_command, self._in_word = token == "$(", token != "$("

    def _read_command(self) -> str:
        if not self._in_word and self._text.startswith("#", self._position):
            line_start = self._text.rfind("\n", 0, self._position) + 1
            if self._text.endswith("\\\n", 0, line_start) and not self._text[line_start : self._position].strip():
                self._after_comment()
            self._position = self._text.index("\n", self._position)
        match = self._take(_IN_COMMAND)
        if _STRAY_BACKSLASH.match(self._text, match.start()):
            self.slip = "a blank follows a backslash, so the line is not continued. End the line at the backslash."
        elif match["word"] and "\u00a0" in match[0] and match[0][0] not in "'$`":
            self.slip = "it holds a no-break space, which does not separate words. Type a plain one."
        if match["blank"]:
            self._in_word &= match[0] == "\\\n"
            if not (self._in_word or self._at_command or self._names_function or self._goes_on or self._top == "in"):
                self._take(_ARGUMENTS)
        elif match["word"]:
            self._word(match[0])
        elif match["heredoc"]:
            self._heredocs.append(match)
            self._at_command = self._in_word = self._goes_on = False
        else:
            self._operator(match[0], self._text[match.start() - 1 : match.start()] if self._in_word else "")
        return match[0]

    def _after_comment(self) -> None:
        if not self._goes_on and self._top != _LIST:
            self.slip = "a comment ends the continued line, so the shell runs it without the rest. Move the comment up."

    def _word(self, word: str) -> None:
        top, at_command = self._top, self._at_command
        is_whole = not self._in_word and self._text[self._position : self._position + 1] in _WORD_ENDS
        self._goes_on = self._at_command = self._names_function
        self._in_word, self._names_function = True, False
        if is_whole and top == word == "in":
            self._open[-1], self._at_command = _PATTERN, True
        elif is_whole and (top == word == "]]" or (at_command and (top, word) == (_PATTERN, "esac"))):
            self._open.pop()
            self._at_command = True
        elif is_whole and at_command and top not in (_PATTERN, _LIST, "]]", "in"):
            self._keyword(word)
        else:
            self._enter(word)

    def _keyword(self, word: str) -> None:
        if word == self._top and word in ("fi", "done", "esac", "}"):
            self._open.pop()
            self._at_command = True
            return
        if word in _BLOCKS:
            self._open.append(_BLOCKS[word])
        self._at_command = word in _LEADS_A_COMMAND
        self._names_function = word == "function"
        self._enter(word)

    def _operator(self, operator: str, joined_to: str) -> None:
        top = self._top
        self._in_word = False
        self._at_command = operator[0] not in "<>" and operator != "&>"
        if operator != "\n":
            self._goes_on = operator in ("|", "|&", "&&", "||")
        if operator in ("<(", ">("):
            self._enter("$(")
        elif top == _PATTERN and not (operator == "(" and joined_to):
            self._open[-1] = "esac" if operator == ")" else top
            self._at_command = operator in (")", "\n")
        elif operator == ")":
            if top in (")", "$(", _LIST):
                self._open.pop()
            self._in_word = top == "$("
            self._at_command = top == ")"
        elif operator == "((":
            self._open += [_LIST, _LIST] if top == "]]" or (joined_to and joined_to in "=@!?*+") else [_ARITHMETIC]
        elif operator == "(":
            self._open.append(_LIST if top == "]]" or (joined_to and joined_to in "=@!?*+") else ")")
        elif operator[0] == "(":
            self._goes_on = joined_to != "=" and top != "]]"
        elif operator in (";;", ";&", ";;&") and top == "esac":
            self._open[-1] = _PATTERN

    def _skip_heredocs(self) -> str:
        """Returns the end word of one that never ends."""
        heredocs, self._heredocs = self._heredocs, []
        for heredoc in heredocs:
            word = re.sub(r"""'([^']*)'|"([^"]*)"|\\(.)""", r"\1\2\3", heredoc["end"])
            # Unless its word is quoted, a heredoc's lines can be continued too.
            line = r"[^\n]*+\n" if word != heredoc["end"] else r"(?:[^\n\\]|\\.)*+\n"
            end = ("\t*" if heredoc["heredoc"] == "<<-" else "") + re.escape(word) + "\n"
            body = re.compile(f"(?:(?!{end}){line})*+{end}", re.DOTALL).match(self._text, self._position)
            if not body:
                return word or "an empty line"
            self._position = body.end()
        return ""
