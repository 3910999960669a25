"""The definition of an API: its operations, and the secrets in its examples. Nothing that it refers to is fetched."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ..diagnostics import InputError
from ..model.apis import Definition, Operation
from ..model.secrets import MASK, Masker, mask_value
from ..model.tree import Tree
from . import limits
from .json_document import parse_json
from .yaml_document import parse_yaml

METHODS = "get put post delete patch head options trace query".split()
_TYPES = {"proto": "grpc", "protobuf": "grpc", "gql": "graphql", "graphqls": "graphql", "swagger": "openapi"}
_PROTO_PIECE = re.compile(r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|//.*|/\*(?s:.*?)\*/)""")
_NEWER_PROTO = re.compile(
    r"\breserved\s+[A-Za-z_][\w\s,]*;|\b(?:export|local)\s+(?=(?:message|enum)\s+\w+\s*\{)|(?<=\bimport )option\b"
)
"""What editions have added, and the parser lacks. None of it bears on a service's methods."""
_ELSEWHERE = "Defined in `"
_KNOWN = ("openapi", "asyncapi", "grpc", "graphql")
_TEXTS = re.compile(r'''"""(?s:.*?)"""|"(?:\\.|[^"\\\n])*"|(?:#|//).*|/\*(?s:.*?)\*/''')
_DEFAULT = re.compile(r'(\w+)(?: *: *\w+!? *| *= *\d+ *\[default *)= *"([^"\n]+)"')
_SAMPLE_LINE = re.compile(r"(\b(?:example|default|value|const)[\"']?: *)[^\s,}][^\n,}]*")
_SAMPLES = ("example", "examples", "default", "value", "const", "schema")


class _Unreadable(Exception):
    def __init__(self, problem: str, line: int = 1, *, is_split: bool = False) -> None:
        self.problem, self.line, self.is_split = problem, line, is_split


def type_of(stated: str, suffix: str = "") -> str:
    hints = (_TYPES.get(word, word) for word in (stated.lower(), suffix.lower().lstrip(".")))
    return next((hint for hint in hints if hint in _KNOWN), "")


def data_in(text: str) -> Any:
    file, content = Path("definition"), text.encode()
    return (parse_json(file, content) if _is_json(text) else parse_yaml(file, content, limits.CATALOG_BYTES)).data


def _is_json(text: str) -> bool:
    return re.match(r'\s*\{\s*"', text) is not None


def names_other_files(text: str) -> bool:
    return re.search(r"""\$ref["']?\s*:\s*["']?[^#"'\s]""", text) is not None


def read_definition(text: str, stated: str, suffix: str = "") -> Definition:
    kind = type_of(stated, suffix)
    if not text.strip():
        return Definition(stated, problem="It is empty or missing.")
    try:
        return replace({"grpc": _protobuf, "graphql": _graphql}.get(kind, _described)(text), text=text)
    except _Unreadable as fault:
        return Definition(kind or stated, problem=fault.problem, line=fault.line, is_split=fault.is_split)


def _described(text: str) -> Definition:
    try:
        top = Tree(data_in(text))
    except InputError as error:
        raise _Unreadable(error.diagnostics[0].message, error.diagnostics[0].location.line) from None
    if not (top.text("openapi") or top.text("swagger") or top.text("asyncapi")):
        raise _Unreadable("It is not OpenAPI or AsyncAPI. For protobuf or GraphQL, give its type as grpc or graphql.")
    for key in ("channels", "operations") if top.text("asyncapi") else ("paths",):
        if elsewhere := _followed(top, top.at(key)).text("$ref"):
            raise _Unreadable(f"Its {key} are in {elsewhere}, which is not read. Name a bundled file.", is_split=True)
    kind, found = ("asyncapi", _messages(top)) if top.text("asyncapi") else ("openapi", _requests(top))
    operations, suffix = tuple(found), ".json" if _is_json(text) else ".yaml"
    is_split = names_other_files(text) and (
        kind == "asyncapi" or any(each.summary.startswith(_ELSEWHERE) for each in operations)
    )
    title, version, description = (top.text("info", key) for key in ("title", "version", "description"))
    return Definition(kind, title, version, description, operations, suffix=suffix, is_split=is_split)


def pointed_at(top: Tree, pointer: str) -> Tree:
    return top.at(*(part.replace("~1", "/").replace("~0", "~") for part in unquote(pointer).split("/")[1:]))


def _followed(top: Tree, each: Tree) -> Tree:
    """Within the file. What stands beside a `$ref` is kept, and so is a `$ref` that leads nowhere."""
    for _ in range(limits.NESTING):
        reference = each.text("$ref")
        if not reference.startswith("#/") or not (target := pointed_at(top, reference)).has():
            break
        each = Tree(target.data | {key: value for key, value in each.data.items() if key != "$ref"})
    return each


def _operation(verb: str, name: str, each: Tree) -> Operation:
    summary = each.text("summary") or each.text("title") or each.text("description")
    summary = summary or (_elsewhere(name, each).summary if each.text("$ref") else "")
    return Operation(verb, name, _brief(summary), each.text("operationId"), each.flag("deprecated"))


def _brief(text: str) -> str:
    return " ".join(text.strip().split("\n\n")[0].split())


def _requests(top: Tree) -> Iterator[Operation]:
    for key in ("paths", "webhooks"):
        items = _followed(top, top.at(key))
        for path in (path for path in items.mapping() if not path.startswith("x-")):
            if path == "$ref":
                yield _elsewhere(key, items)
            item, name = _followed(top, items.at(path)), path if key == "paths" else f"webhook {path}"
            methods = [(method.upper(), item.at(method)) for method in item.mapping() if method in METHODS]
            methods += ((m, item.at("additionalOperations", m)) for m in item.mapping("additionalOperations"))
            yield from (_operation(method, name, _followed(top, each)) for method, each in methods)
            if item.text("$ref"):
                yield _elsewhere(name, item)


def _elsewhere(name: str, item: Tree) -> Operation:
    return Operation("", name, f"{_ELSEWHERE}{item.text('$ref')}`, which is not read.")


def _messages(top: Tree) -> Iterator[Operation]:
    for name in top.mapping("channels"):
        channel = _followed(top, top.at("channels", name))
        yield from (_operation(verb, name, channel.at(verb)) for verb in ("publish", "subscribe") if channel.has(verb))
        if channel.text("$ref") and not top.has("operations"):
            yield _elsewhere(name, channel)
    for name in top.mapping("operations"):
        each = _followed(top, top.at("operations", name))
        if each.text("$ref"):
            yield _elsewhere(name, each)
            continue
        address = _followed(top, each.at("channel")).text("address") or each.text("channel", "$ref").rpartition("/")[2]
        yield _operation(each.text("action"), address or name, each)._replace(signature=name)


def _for_the_parser(text: str) -> str:
    """It takes comments only between statements."""
    pieces, last = _PROTO_PIECE.split(text), ";"
    for index, piece in enumerate(pieces):
        if not index % 2:
            pieces[index] = _NEWER_PROTO.sub(lambda found: "\n" * found[0].count("\n"), piece)
        if not piece.startswith(("//", "/*")):
            last = piece.rstrip()[-1:] or last
        elif last not in ";{}":
            pieces[index] = "\n" * piece.count("\n") or " "
    return "".join(pieces)


def _protobuf(text: str) -> Definition:
    from antlr4.error.ErrorListener import ErrorListener
    from proto_schema_parser import ast
    from proto_schema_parser.parser import Parser

    class Listener(ErrorListener):  # type: ignore[misc]
        def syntaxError(self, _: object, symbol: object, line: int, *rest: object) -> None:
            raise _Unreadable("It is not valid protobuf.", line)

    def strict(reader: Any) -> None:
        reader.removeErrorListeners()
        reader.addErrorListener(Listener())

    operations = []
    for service in Parser(setup_lexer=strict, setup_parser=strict).parse(_for_the_parser(text)).file_elements:
        comments: list[str] = []
        for each in service.elements if isinstance(service, ast.Service) else ():
            if isinstance(each, ast.Comment) and not each.inline:
                comments.append(re.sub(r"(?m)^\s*(?://+|/\*+|\*(?!/))|\*/$", "", each.text))
            elif isinstance(each, ast.Method) and isinstance(service, ast.Service):
                ends = " → ".join("stream " * end.stream + end.type for end in (each.input_type, each.output_type))
                is_old = ast.Option("deprecated", True) in each.elements
                operations.append(
                    Operation("rpc", f"{service.name}.{each.name}", _brief("\n".join(comments)), ends, is_old)
                )
                comments = []
    return Definition("grpc", operations=tuple(operations), suffix=".proto")


def _graphql(text: str) -> Definition:
    import graphql

    try:
        nodes = graphql.parse(text, no_location=True).definitions
    except graphql.GraphQLSyntaxError as error:
        raise _Unreadable("It is not valid GraphQL.", error.locations[0].line if error.locations else 1) from None
    named = [each for node in nodes for each in getattr(node, "operation_types", None) or ()]
    # `extend schema` adds to the usual roots, where `schema` replaces them.
    is_replaced = any(isinstance(node, graphql.SchemaDefinitionNode) for node in nodes)
    types = {} if is_replaced else {verb: verb.title() for verb in ("query", "mutation", "subscription")}
    types |= {each.operation.value: each.type.name.value for each in named}
    roots = {name: verb for verb, name in types.items()}
    operations = []
    for node in nodes:
        if isinstance(node, graphql.ObjectTypeDefinitionNode | graphql.ObjectTypeExtensionNode):
            for each in node.fields or () if node.name.value in roots else ():
                arguments = ", ".join(f"{a.name.value}: {graphql.print_ast(a.type)}" for a in each.arguments or ())
                summary = _brief(each.description.value if each.description else "")
                is_old = any(directive.name.value == "deprecated" for directive in each.directives or ())
                signature = f"({arguments}) → {graphql.print_ast(each.type)}"
                operations.append(Operation(roots[node.name.value], each.name.value, summary, signature, is_old))
    return Definition("graphql", operations=tuple(operations), suffix=".graphql")


def masked_definition(text: str, stated: str, mask: Masker) -> str:
    """In a definition, `password: String` is a type, while an example may be real."""
    samples: list[tuple[str, str]] = []
    if type_of(stated) in ("graphql", "grpc"):
        samples, text = _DEFAULT.findall(text), _TEXTS.sub(lambda found: mask(found[0]), text)
    else:
        try:
            samples = list(_samples(data_in(text), "", is_sample=False))
        except InputError:
            # Without its structure nothing tells which example is a password's, so none is kept.
            text = _SAMPLE_LINE.sub(rf"\1{MASK}", text)
        text = mask(text)
    # A short word such as `string` is no secret, and stands in many other places.
    for value in {value for name, value in samples if len(value) >= 8 and mask_value(name, value) != value}:
        text = text.replace(value, MASK) if not value.isalpha() else text
    return text


def _samples(data: Any, name: str, *, is_sample: bool) -> Iterator[tuple[str, str]]:
    """Each example, with the name of the property or parameter that it is for."""
    if isinstance(data, str) and is_sample:
        yield name, data
    elif isinstance(data, list):
        yield from (pair for item in data for pair in _samples(item, name, is_sample=is_sample))
    elif isinstance(data, dict):
        own = data["name"] if isinstance(data.get("name"), str) else name
        for key, item in data.items():
            is_same = key in _SAMPLES or (isinstance(item, dict) and is_sample)
            yield from _samples(item, own if is_same else key, is_sample=key in _SAMPLES and key != "schema")
