"""Puts a generator's parameters into a template, in either syntax."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ....model.fields import Unquoted
from ....model.tree import Tree, texts_in, with_texts
from ...render.boundary import NotInspected
from ...render.templating import Job, Templating
from .unknowns import OF_CLUSTER, Disguise, agreed

Parameters = dict[str, Any]

_TAG = re.compile(r"\{\{(.*?)\}\}")


def flattened(value: Any, name: str = "") -> dict[str, str]:
    """As the older syntax and selectors name them, such as `cluster.labels.0`."""
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {k: v for key, item in items for k, v in flattened(item, f"{name}.{key}" if name else str(key)).items()}
    return {name: "<nil>" if value is None else value}


def normalized(name: str) -> str:
    return re.sub(r"[^-a-z0-9.]", "-", name.lower())[:253].strip("-.")


def selects(selector: Tree, labels: dict[str, str]) -> bool:
    def holds(rule: Tree) -> bool:
        value, operator = labels.get(rule.text("key")), rule.text("operator")
        is_true = value is not None if operator in ("Exists", "DoesNotExist") else value in rule.texts("values")
        return is_true == (operator in ("Exists", "In"))

    return selector.mapping("matchLabels").items() <= labels.items() and all(
        map(holds, selector.each("matchExpressions"))
    )


class Syntax:
    def __init__(self, spec: Tree, templating: Templating) -> None:
        self.is_go, self._templating = spec.flag("goTemplate"), templating
        options = [each for each in spec.texts("goTemplateOptions") if each.startswith("missingkey=")]
        self._is_strict = options[-1:] == ["missingkey=error"]
        self._is_lenient = options[-1:] not in (["missingkey=error"], ["missingkey=zero"])

    def shaped(self, parameters: Parameters) -> Parameters:
        return parameters if self.is_go else dict(flattened(parameters))

    def fill(self, template: Any, each: Sequence[Parameters]) -> list[Any]:
        """The template once for each set of parameters. Only its texts are filled in, keys too."""
        texts = list(dict.fromkeys(templates_in(template)))
        jobs = [(text, parameters) for parameters in each for text in texts]
        results = self._by_go(texts, each) if self.is_go else self._older(jobs)
        for (text, _), result in zip(jobs, results, strict=True):
            if self._is_strict and "<no value>" in result:
                fields = ", ".join(re.findall(r"\{\{-?\s*(\.[\w.]+)", text)[:5])
                message = f"Its template names a parameter that its generator lacks{fields and f', among {fields}'}."
                raise NotInspected(message, broken=True)
        filled = iter(results)
        return [_with_results(template, {text: next(filled) for text in texts}) for _ in each]

    def _by_go(self, texts: list[str], each: Sequence[Parameters]) -> list[str]:
        """What a function makes of a cluster's variable is unknown too, which two disguises for it bring out."""
        disguises = [Disguise("qz"), Disguise("xjv")] if OF_CLUSTER.search(str(each)) else []
        given = [
            with_texts(parameters, disguise.on, and_keys=True) for disguise in disguises for parameters in each
        ] or each
        jobs = [(text, parameters) for parameters in given for text in texts]
        results = self._templating.fill(jobs, may_lack_parents=self._is_lenient)
        if not disguises:
            return results
        (first, second), half = disguises, len(results) // 2
        return list(map(agreed, map(first.off, results[:half]), map(second.off, results[half:])))

    def _older(self, jobs: list[Job]) -> list[str]:
        """A number or boolean from a file is printed by Go, which makes 1.1 of 1.10."""
        used = (parameters.get(tag.strip()) for text, parameters in jobs for tag in _TAG.findall(text))
        typed = list(dict.fromkeys(value for value in used if isinstance(value, Unquoted)))
        printed = dict(zip(typed, self._templating.fill([("{{ .it }}", {"it": v}) for v in typed]), strict=True))

        def filled(text: str, parameters: Parameters) -> str:
            def value_of(tag: re.Match[str]) -> str:
                value = parameters.get(tag[1].strip(), tag[0])
                return printed[value] if isinstance(value, Unquoted) else str(value)

            return _TAG.sub(value_of, text)

        return [filled(*job) for job in jobs]


def templates_in(value: Any) -> Iterator[str]:
    return (text for text in texts_in(value, and_keys=True) if "{{" in text)


def _with_results(template: Any, results: dict[str, str]) -> Any:
    return with_texts(template, lambda text: results.get(text, text), and_keys=True)
