"""Prints CPython's trees and scopes as cpython_test.go prints ours: a line of JSON for each text that CPython accepts.

Needs Python 3.12 or later. With 3.13, `python trees.py snippets > snippets.jsonl` records the trees for `make test`.
"""

from __future__ import annotations

import argparse
import ast
import copy
import itertools
import json
import random
import re
import struct
import symtable
import sysconfig
import urllib.parse
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

OPERATORS = {
    "Add": "+", "Sub": "-", "Mult": "*", "MatMult": "@", "Div": "/", "FloorDiv": "//", "Mod": "%", "Pow": "**",
    "LShift": "<<", "RShift": ">>", "BitOr": "|", "BitXor": "^", "BitAnd": "&", "And": "and", "Or": "or",
    "Invert": "~", "Not": "not", "UAdd": "+", "USub": "-", "Eq": "==", "NotEq": "!=", "Lt": "<", "LtE": "<=",
    "Gt": ">", "GtE": ">=", "Is": "is", "IsNot": "is not", "In": "in", "NotIn": "not in",
}  # fmt: skip
BRACKETS = {"ListComp": "[", "SetComp": "{", "DictComp": "{", "GeneratorExp": "("}

# For the nodes that only change names: our type, and our fields with the attributes that they come from.
RENAMED = {
    "Name": "Name Text=id",
    "Attribute": "Attribute Of=value Name=attr",
    "Subscript": "Subscript Of=value Index=slice",
    "Slice": "Slice Start=lower Stop=upper Step=step",
    "Starred": "Star Value=value",
    "UnaryOp": "Unary Op=op Operand=operand",
    "BinOp": "Binary Op=op Left=left Right=right",
    "BoolOp": "Logic Op=op Operands=values",
    "Dict": "Dict Keys=keys Values=values",
    "Set": "Set Items=elts",
    "Tuple": "Tuple Items=elts",
    "IfExp": "Conditional Test=test Then=body Else=orelse",
    "Yield": "Yield Value=value",
    "Await": "Await Value=value",
    "comprehension": "Clause Target=target Over=iter Ifs=ifs Async=is_async",
    "Assign": "Assign Targets=targets Value=value",
    "AugAssign": "Update Op=op Target=target Value=value",
    "Import": "Import Names=names",
    "alias": "Alias Path=name As=asname",
    "Return": "Return Value=value",
    "Raise": "Raise Value=exc Cause=cause",
    "Break": "Break",
    "Continue": "Continue",
    "Nonlocal": "Declare Names=names",
    "Delete": "Delete Targets=targets",
    "Assert": "Assert Test=test Message=msg",
    "If": "If Test=test Then=body Else=orelse",
    "While": "While Test=test Body=body Else=orelse",
    "For": "For Target=target Over=iter Body=body Else=orelse",
    "With": "With Items=items Body=body",
    "withitem": "WithItem Context=context_expr Target=optional_vars",
    "Try": "Try Body=body Else=orelse Finally=finalbody Handlers=handlers",
    "ExceptHandler": "Handler Type=type Name=name Body=body",
    "Match": "Match Subject=subject Cases=cases",
    "match_case": "Case Pattern=pattern Guard=guard Body=body",
    "MatchValue": "ValuePattern Value=value",
    "MatchAs": "CapturePattern Pattern=pattern Name=name",
    "MatchSequence": "SequencePattern Items=patterns",
    "MatchMapping": "MappingPattern Keys=keys Values=patterns Rest=rest",
    "MatchOr": "OrPattern Options=patterns",
}
for theirs, like, flag in (
    ("List", "Tuple", "List"), ("YieldFrom", "Yield", "From"), ("Global", "Nonlocal", "Global"),
    ("AsyncFor", "For", "Async"), ("AsyncWith", "With", "Async"), ("TryStar", "Try", "Groups"),
):  # fmt: skip
    RENAMED[theirs] = f"{RENAMED[like]} {flag}"

Part = tuple[str, dict[str, Any]]  # a node of ours: its type and its fields


def scope_nodes(tree: ast.AST) -> list[Any]:
    kinds = {"FunctionDef", "AsyncFunctionDef", "Lambda", *BRACKETS}
    return [node for node in ast.walk(tree) if type(node).__name__ in kinds]


def symbol_tables(text: str) -> dict[int, symtable.SymbolTable]:
    """Finds the table of each of scope_nodes, by giving it a variable with its number."""
    tree = ast.parse(text)
    for number, node in enumerate(scope_nodes(tree)):
        marker = f"marker_of_{number}"
        if hasattr(node, "args"):
            node.args.kwonlyargs.append(ast.arg(marker))
            node.args.kw_defaults.append(None)
            continue
        node.generators.append(ast.comprehension(ast.Name(marker), ast.Constant(""), [], 0))
        if isinstance(node, ast.DictComp):
            node.__dict__["elt"] = ast.Tuple([node.key, node.value])
        node.__class__ = ast.GeneratorExp  # other comprehensions are merged into their function's table
    # Private names would be mangled, and a function named top is taken for the module.
    code = re.sub(r"\b(?=__|top\b)", "renamed_to_", ast.unparse(tree))
    tables: dict[int, symtable.SymbolTable] = {}
    queue = [symtable.symtable(code, "", "exec")]
    for table in queue:
        queue += table.get_children()
        tables |= {int(name[10:]): table for name in table.get_identifiers() if name.startswith("marker_of_")}
    return tables


class Printer:
    """Prints a node as Type@start-end(Field=value ...), with the fields sorted and the empty ones left out."""

    def __init__(self, text: str) -> None:
        self.tree = ast.parse(text)
        self.starts = [0, 0, *itertools.accumulate(len(line) + 1 for line in text.encode().split(b"\n"))]
        tables = symbol_tables(text)
        self.tables = {node: tables[number] for number, node in enumerate(scope_nodes(self.tree))}

    def show(self, value: Any) -> str:
        if isinstance(value, list):
            items = [self.show(item) or "_" for item in value if not isinstance(item, ast.Pass)]
            return f"[{' '.join(items)}]" if items else ""
        if isinstance(value, ast.Expr):
            return self.show(value.value)
        if isinstance(value, ast.AST) and type(value).__name__ in OPERATORS:
            return self.show(OPERATORS[type(value).__name__])
        if isinstance(value, (ast.AST, tuple)):
            name, fields = value if isinstance(value, tuple) else self.convert(value)
            shown = {key: self.show(field) for key, field in sorted(fields.items())}
            return f"{name}{self.span(value)}({' '.join(f'{key}={text}' for key, text in shown.items() if text)})"
        if isinstance(value, str):
            value = re.sub("[\ud800-\udfff]", "\ufffd", value).encode()  # UTF-8 has no surrogates
        if isinstance(value, bytes):
            return urllib.parse.quote_plus(value)
        if isinstance(value, float):
            return value and struct.pack(">d", value).hex() or ""
        return str(int(value)) if value else ""

    def span(self, node: Any) -> str:
        if not hasattr(node, "lineno"):
            return ""
        start, end = self.starts[node.lineno] + node.col_offset, self.starts[node.end_lineno] + node.end_col_offset
        return f"@{start}" if isinstance(node, ast.Assert) else f"@{start}-{end}"

    def convert(self, node: Any) -> Part:
        kind = type(node).__name__
        if kind == "Subscript" and isinstance(node.slice, ast.Tuple):
            node.slice = ("Tuple", {"Items": node.slice.elts})  # our span starts at the bracket
        if kind in RENAMED:
            name, *fields = RENAMED[kind].split()
            pairs = (field.partition("=") for field in fields)
            return name, {ours: getattr(node, theirs) if theirs else True for ours, _, theirs in pairs}
        if kind in BRACKETS:
            key, value = (node.key, node.value) if kind == "DictComp" else (None, node.elt)
            parts = {"Key": key, "Value": value, "Clauses": node.generators, "Scope": self.scope(node, [])}
            return "Comprehension", {"Bracket": ord(BRACKETS[kind]), **parts}
        if kind in ("FunctionDef", "AsyncFunctionDef", "Lambda"):
            return self.function(node)
        if kind == "Constant":
            return constant(node.value)
        if kind == "JoinedStr":
            return formatted(node)
        if kind == "Compare":
            return "Comparisons", {"Ops": node.ops, "Operands": [node.left, *node.comparators]}
        if kind == "Call":
            return "Call", {"Callee": node.func, "Args": arguments(node.args, node.keywords)}
        if kind == "NamedExpr":
            return "Walrus", {"Name": node.target.id, "Value": node.value}
        if kind == "ClassDef":
            return "Class", {**definition(node), "Bases": arguments(node.bases, node.keywords)}
        if kind == "AnnAssign":
            return "Assign", {"Targets": [node.target], "Annotation": node.annotation, "Value": node.value}
        if kind == "TypeAlias":
            return kind, {"Name": node.name.id, "TypeParams": [p.name for p in node.type_params], "Value": node.value}
        if kind == "ImportFrom":
            return "Import", {"IsFrom": True, "Level": node.level, "Module": node.module, "Names": node.names}
        if kind == "MatchSingleton":
            return "ValuePattern", {"Value": ast.copy_location(ast.Constant(node.value), node)}
        if kind == "MatchStar":
            return "CapturePattern", {"Name": node.name, "Starred": True}
        assert kind == "MatchClass", kind
        keywords = [""] * len(node.patterns) + node.kwd_attrs
        return "ClassPattern", {"Class": node.cls, "Keywords": keywords, "Items": node.patterns + node.kwd_patterns}

    def function(self, node: Any) -> Part:
        a = node.args
        positional = a.posonlyargs + a.args
        defaults = dict(zip(positional[::-1], a.defaults[::-1])) | dict(zip(a.kwonlyargs, a.kw_defaults))
        kinds = (a.posonlyargs, a.args, [a.vararg], a.kwonlyargs, [a.kwarg])
        params = [
            ("Param", {"Name": arg.arg, "Kind": kind, "Annotation": arg.annotation, "Default": defaults.get(arg)})
            for kind, args in enumerate(kinds)
            for arg in filter(None, args)
        ]
        fields = {"Params": params, "Scope": self.scope(node, [param["Name"] for _, param in params])}
        if isinstance(node, ast.Lambda):
            body = [("Return", {"Value": node.body})]
            return "Function", {**fields, "Name": "<lambda>", "IsLambda": True, "Body": body}
        is_async = isinstance(node, ast.AsyncFunctionDef)
        return "Function", {**fields, **definition(node), "Returns": node.returns, "Async": is_async}

    def scope(self, node: Any, params: list[str]) -> Part:
        symbols = {s.get_name().removeprefix("renamed_to_"): s for s in self.tables[node].get_symbols()}
        bound = {name for name, s in symbols.items() if s.is_local() and not name.startswith((".", "marker_of_"))}
        bound |= {p.name for p in getattr(node, "type_params", ())}
        if not hasattr(node, "args"):
            return "Scope", {"Others": sorted(bound)}
        declared = sorted(name for name, s in symbols.items() if s.is_declared_global())
        others = sorted(bound - set(params))
        return "Scope", {"First": params, "Others": others, "Globals": declared, "Yields": yields(node.body)}


def yields(node: Any) -> bool:
    if isinstance(node, list):
        return any(map(yields, node))
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)):
        node = copy.copy(node)
        node.body = []
    return isinstance(node, (ast.Yield, ast.YieldFrom)) or any(map(yields, ast.iter_child_nodes(node)))


def definition(node: Any) -> dict[str, Any]:
    params = [param.name for param in node.type_params]
    return {"Name": node.name, "Decorators": node.decorator_list, "TypeParams": params, "Body": node.body}


def arguments(values: list[Any], keywords: list[Any]) -> list[Part]:
    in_order = sorted(values + keywords, key=lambda node: (node.lineno, node.col_offset))
    return [
        ("Arg", {"Keyword": a.arg or "**", "Value": a.value} if isinstance(a, ast.keyword) else {"Value": a})
        for a in in_order
    ]


def constant(value: Any) -> Part:
    if value is None or isinstance(value, bool):
        return "Name", {"Text": str(value)}
    if isinstance(value, (str, bytes)):
        return "String", {"Value": value, "Bytes": isinstance(value, bytes)}
    if isinstance(value, int):
        return "Int" if value < 2**63 else "Huge", {"Value": value}
    if isinstance(value, complex):
        return "Imaginary", {"Value": value.imag}
    return ("Ellipsis", {}) if value is ... else ("Float", {"Value": value})


def formatted(node: Any) -> Part:
    fields: list[Part] = []
    text = ""
    for part in getattr(node, "values", [node]):
        if isinstance(part, ast.Constant):
            text += str(part.value)
            continue
        spec = part.format_spec and formatted(part.format_spec)
        field = {"Before": text, "Value": part.value, "Conversion": max(part.conversion, 0), "Spec": spec}
        fields, text = [*fields, ("Field", field)], ""
    return "Format", {"Fields": fields, "Tail": text}


def snippets() -> list[str]:
    return Path(__file__).with_name("snippets.txt").read_text(encoding="utf-8").split("\n-----\n")


def mutants(dice: random.Random, count: int) -> Iterator[str]:
    """Replaces runs of tokens in the snippets, which gives combinations that no real file has."""
    pieces = [re.findall(r"\w+|\s+|.", snippet) for snippet in snippets()]
    for _ in range(count):
        ours, other = dice.choice(pieces), dice.choice(pieces)
        at, start = dice.randrange(len(ours)), dice.randrange(len(other))
        yield "".join(ours[:at] + other[start : start + dice.randrange(4)] + ours[at + dice.randrange(3) :])


def files(dice: random.Random, count: int, folders: list[str]) -> Iterator[tuple[str, str]]:
    paths = sorted(path for folder in folders for path in Path(folder).rglob("*.py") if path.stat().st_size <= 2**20)
    for path in dice.sample(paths, min(count, len(paths))):
        try:
            yield str(path), path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            continue


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=("snippets", "mutants", "files"))
    parser.add_argument("folders", nargs="*", default=[sysconfig.get_path("stdlib")])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=0)
    options = parser.parse_args()
    dice = random.Random(options.seed)
    if options.kind == "files":
        texts = files(dice, options.count, options.folders)
    else:
        texts = (("", text) for text in (mutants(dice, options.count) if options.kind == "mutants" else snippets()))
    warnings.simplefilter("ignore")
    for path, text in texts:
        text = text.replace("\\N{", "\\\\N{") if path else text  # we leave the names of characters unresolved
        try:
            compile(text, "", "exec", dont_inherit=True)
            printer = Printer(text)
            tree = printer.show(printer.tree.body)
        except (SyntaxError, ValueError, RecursionError):
            if options.kind == "snippets":
                raise
            continue
        print(json.dumps({"path": path, "text": text, "tree": tree}))


if __name__ == "__main__":
    main()
