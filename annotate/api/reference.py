"""The OpenAPI description, and the same laid out for a page that needs no script."""

from functools import cache
from typing import Any

from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from annotate.api.urls import api


@cache
def description() -> dict[str, Any]:
    return dict(api.get_openapi_schema(path_prefix="/api/"))


def reference() -> dict[str, Any]:
    groups: dict[str, list[dict[str, Any]]] = {}
    for address, methods in description()["paths"].items():
        for method, operation in methods.items():
            shown = {"method": method.upper(), "address": address, **_operation(operation)}
            groups.setdefault(operation["tags"][0], []).append(shown)
    return {"groups": groups}


def _operation(operation: dict[str, Any]) -> dict[str, Any]:
    status, response = next(iter(operation["responses"].items()))
    query = {p["name"]: p["schema"] for p in operation["parameters"] if p["in"] == "query"}
    returned = _json_of(response)
    return {
        "text": _with_code(operation["description"]),
        "status": status,
        "returns": _type(returned) if returned else "file",
        "parts": {
            "Query": _fields({"properties": query}),
            "JSON body, optional": _fields(_json_of(operation.get("requestBody", {}))),
            "Answer": _fields(returned),
        },
    }


def _json_of(message: dict[str, Any]) -> dict[str, Any]:
    return message.get("content", {}).get("application/json", {}).get("schema", {})


def _fields(shape: dict[str, Any]) -> list[tuple[str, str, SafeString]]:
    if inner := shape.get("items") or shape.get("anyOf", [None])[0]:
        return _fields(inner)
    if "$ref" in shape:
        return _fields(description()["components"]["schemas"][shape["$ref"].rpartition("/")[2]])
    return [
        (name, _type(field), _with_code(field.get("description", "")))
        for name, field in shape.get("properties", {}).items()
    ]


def _type(shape: dict[str, Any]) -> str:
    if "enum" in shape:
        return ", ".join(shape["enum"])
    if "anyOf" in shape:
        return " or ".join(map(_type, shape["anyOf"]))
    if "items" in shape:
        return f"list of {_type(shape['items'])}s"
    return shape.get("format") or shape.get("type", "object")


def _with_code(text: str) -> SafeString:
    """Set what stands between backticks as code."""
    parts = text.split("`")
    return format_html_join(
        "", "{}<code>{}</code>", zip(parts[::2], [*parts[1::2], ""], strict=True)
    )
