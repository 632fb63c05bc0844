"""What each name in a C++ file is declared as: objects, aliases, classes, functions, macros."""

from collections.abc import Iterator
from dataclasses import dataclass

from shmemtest.cxx.keywords import Role, keywords
from shmemtest.cxx.outline import Block, Outline
from shmemtest.cxx.tokens import MAX_TEMPLATE_TOKENS
from shmemtest.lint.source import Source

_QUALIFIERS = {
    *("const", "volatile", "static", "extern", "inline", "constexpr", "mutable", "typename"),
    *("struct", "class", "thread_local", "public", "protected", "private", "virtual", "final"),
    *("__restrict__", "__restrict", "*", "&"),
    *keywords(Role.ADDRESS_SPACE, Role.ON_CORE, Role.WITHOUT_PIPES, Role.SPECIFIER),
}
_NOT_TYPES = {
    *("return", "else", "do", "case", "goto", "new", "delete", "throw", "sizeof", "using"),
    *("namespace", "template", "operator", "struct", "class", "enum", "union", "typename"),
}
# Templates whose objects behave as their argument.
HOLDERS = {
    *("unique_ptr", "shared_ptr", "optional", "array", "vector", "reference_wrapper"),
    *("conditional", "conditional_t", "make_unique", "make_shared"),
    *("static_cast", "reinterpret_cast", "const_cast"),
}
_AFTER_DECLARATOR = (";", ",", ")", "=", "{", "(", "[", ":", "#end", "__attribute__")


@dataclass(eq=False)
class Declaration:
    source: Source
    # The token that holds the name.
    index: int
    # The tokens whose type it takes: a type's name, a base class, or an `auto`'s initialiser.
    origins: list[int]
    is_type: bool = False

    @property
    def name(self) -> str:
        return self.source.outline.words[self.index]

    @property
    def block(self) -> Block:
        return self.source.outline.blocks[self.index]


def declarations(source: Source) -> Iterator[Declaration]:
    outline = source.outline
    words = outline.words
    for index, word in enumerate(words[:-1]):
        if not word.isidentifier() or index == 0:
            continue
        before, after = words[index - 1], words[index + 1]
        if before == "#define":
            yield Declaration(source, index, _macro_origins(outline, index), is_type=True)
        elif before in ("using", "class", "typename") and after == "=":
            yield Declaration(source, index, type_at(outline, index + 2), is_type=True)
        elif before in ("class", "struct") and after in (":", "{", "final"):
            yield Declaration(source, index, bases(outline, index + 1), is_type=True)
        elif after == ")" and before == "(" and _is_macro_statement(outline, index - 2):
            yield Declaration(source, index, [index - 2])
        elif after in _AFTER_DECLARATOR and (kind := _type_before(outline, index)) is not None:
            is_type = "typedef" in words[max(0, kind - 5) : kind]
            for name in _declarators(outline, index):
                yield Declaration(source, name, _origins(outline, kind, name), is_type)


def value_before(outline: Outline, index: int) -> int:
    """The name that gives the expression ending at `index` its type: `b` in `(*a.b[0])`."""
    for _ in range(MAX_TEMPLATE_TOKENS):
        if outline.word(index) not in (")", "]") or index not in outline.partner:
            break
        opener = outline.partner[index]
        callee = outline.across_template(opener - 1)
        name = outline.word(callee)
        is_call = name.isidentifier() and name not in _NOT_TYPES
        if outline.word(index) == "]":
            index = opener - 1
        elif name in HOLDERS:
            return next(iter(type_at(outline, callee + 2)), callee)
        elif name in ("get", "value", "at") and outline.word(callee - 1) in (".", "->"):
            index = callee - 2
        elif is_call and name not in ("decltype", "move"):
            return callee
        elif _is_pointer_cast(outline, opener + 1):
            return next(iter(type_at(outline, opener + 2)), callee)
        else:
            index -= 1
    return outline.across_template(index)


def _is_pointer_cast(outline: Outline, index: int) -> bool:
    return outline.word(index) == "(" and outline.word(outline.partner.get(index, 0) - 1) == "*"


def _is_macro_statement(outline: Outline, index: int) -> bool:
    """As in `DECLARE_COMM(name);`, which may declare `name`."""
    return outline.word(index).isupper() and outline.word(index - 1) in (";", "{", "}", ":", "#end")


def _type_before(outline: Outline, name: int) -> int | None:
    at = name - 1
    while outline.word(at) in _QUALIFIERS and name - at < 8:
        at -= 1
    if outline.word(at) == ")" and outline.word(outline.partner.get(at, 0) - 1) == "decltype":
        return outline.partner[at] - 1
    if outline.word(at) == "type" and outline.word(at - 1) == "::":
        at -= 2
    at = outline.across_template(at)
    word = outline.word(at)
    if word in _NOT_TYPES or outline.word(at - 1) in ("#define", ".", "->"):
        return None
    return at if word.isidentifier() and outline.word(name) not in _QUALIFIERS else None


def _expression_end(outline: Outline, at: int) -> int:
    for _ in range(MAX_TEMPLATE_TOKENS):
        word = outline.word(at)
        if word in ("", ";", ",", ")", ":", "#end"):
            break
        opens_block = word == "{" and outline.blocks[at].end == outline.closer(at)
        if opens_block and outline.blocks[at].kind != "other":
            break
        at = max(outline.closer(at) + 1, outline.across_template(at))
    return at


def _declarators(outline: Outline, first: int) -> Iterator[int]:
    """The names in `Type a, *b = c, d[2];`."""
    name = first
    for _ in range(MAX_TEMPLATE_TOKENS):
        yield name
        name = _expression_end(outline, name + 1)
        if outline.word(name) != ",":
            return
        name += 1
        while outline.word(name) in ("*", "&"):
            name += 1
        if not outline.word(name).isidentifier() or outline.word(name + 1) not in _AFTER_DECLARATOR:
            return


def _origins(outline: Outline, kind: int, name: int) -> list[int]:
    if outline.words[kind] != "auto":
        return type_at(outline, kind)
    end = _expression_end(outline, name + 1) + (outline.word(name + 1) == ":")
    if outline.word(name + 1) == ":":
        end = _expression_end(outline, end)
    if outline.word(end - 2) == "{":
        end -= 2
    value = value_before(outline, end - 1)
    return [value] if value > name else []


def type_at(outline: Outline, at: int) -> list[int]:
    """The name of the type that is spelled from `at` on, without its namespace or arguments."""
    while outline.word(at) in _QUALIFIERS or "::" in (outline.word(at), outline.word(at + 1)):
        at += 1
    word = outline.word(at)
    if word == "decltype":
        return [value_before(outline, outline.partner.get(at + 1, at))]
    if word in HOLDERS:
        inside = range(at + 2, outline.across_template(at + 1))
        return [i for i in inside if outline.words[i].isidentifier()]
    return [at] if word.isidentifier() else []


def template_arguments(outline: Outline, name: int) -> list[int | None]:
    """For each argument of the template that is named here, the name of its type."""
    end = outline.across_template(name + 1) - 1 if outline.word(name + 1) == "<" else name
    starts, at = [name + 2] * (end > name + 2), name + 2
    while at < end:
        starts += [at + 1] * (outline.words[at] == ",")
        at = max(outline.closer(at) + 1, outline.across_template(at))
    return [next(iter(type_at(outline, start)), None) for start in starts]


def bases(outline: Outline, at: int) -> list[int]:
    found = []
    for index in range(at, at + MAX_TEMPLATE_TOKENS):
        if outline.word(index) in ("{", ";", ""):
            break
        if index >= at and outline.word(index) in (":", ","):
            found += type_at(outline, index + 1)
        at = max(at, outline.across_template(index))
    return found


def _macro_origins(outline: Outline, name: int) -> list[int]:
    body = name + 1
    touching = outline.offsets[body] == outline.offsets[name] + len(outline.words[name])
    if outline.word(body) == "(" and touching:
        body = outline.partner.get(body, body) + 1
    return [at for at in type_at(outline, body) if outline.word(at + 1) not in (".", "->", "(")]
