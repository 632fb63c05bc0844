"""The C++ includes go one way: each folder may include only itself and those listed for it."""

import re

import pytest

from command import REPOSITORY

NATIVE = REPOSITORY / "native"
BELOW = {
    "checker": set(),
    "simulation": {"checker"},
    "hosts": {"checker", "simulation"},
    "ascendc": {"checker", "simulation"},
    "cube": {"checker", "simulation", "ascendc"},
    "acl": {"checker", "simulation", "hosts", "ascendc"},
    "shmem": {"checker", "simulation", "hosts", "ascendc", "acl"},
    # What users' code compiles against.
    "include": set(),
}
# Of the public headers, the core may know only how a kernel is launched.
PUBLIC_FOR = {"checker": (), "simulation": ("model/",), "hosts": ("model/",)}
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">]+)[">]', re.MULTILINE)


def layer_of(path, native):
    parts = path.relative_to(native).parts
    return parts[1] if parts[0] == "model" else parts[0]


def violations(native):
    native = native.resolve()
    public = native / "model" / "include"
    for source in sorted(native.glob("[cm]*/**/*")):
        if source.suffix not in (".h", ".cpp"):
            continue
        layer, where = layer_of(source, native), source.relative_to(native)
        if layer not in BELOW:
            yield f"{where} is in no layer"
            continue
        for name in INCLUDE.findall(source.read_text()):
            # The compiler's own order of search.
            folders = [source.parent, public, native, native / "model"]
            found = next((f / name for f in folders if (f / name).is_file()), None)
            if found is None:
                continue
            other = layer_of(found.resolve(), native)
            if other == "include" and layer != "include":
                allowed = name.startswith(PUBLIC_FOR.get(layer, ""))
            else:
                allowed = other == layer or other in BELOW[layer]
            if not allowed:
                yield f"{where} includes {name}"


def test_includes_follow_the_layers():
    assert len(list(NATIVE.glob("[cm]*/**/*.cpp"))) > 50
    assert list(violations(NATIVE)) == []


@pytest.mark.parametrize(
    ("source", "name", "allowed"),
    [
        ("checker/a.h", '"simulation/b.h"', False),
        ("checker/a.h", '"model/b.h"', False),
        ("model/simulation/cores/a.cpp", '"shmem/b.h"', False),
        ("model/simulation/a.cpp", "<shmem/b.h>", False),
        ("model/simulation/a.cpp", '"../shmem/b.h"', False),
        ("model/simulation/a.cpp", '"aclshmem/b.h"', False),
        ("model/ascendc/a.cpp", '"shmem/b.h"', False),
        ("model/include/a.h", '"simulation/b.h"', False),
        ("model/unheard_of/a.cpp", "<vector>", False),
        ("model/simulation/a.cpp", '"model/b.h"', True),
        ("model/shmem/a.cpp", '"simulation/b.h"', True),
        ("model/shmem/a.cpp", '"aclshmem/b.h"', True),
    ],
)
def test_an_include_against_the_layers_is_found(tmp_path, source, name, allowed):
    headers = ["simulation", "shmem", "include/model", "include/aclshmem"]
    files = {f"model/{folder}/b.h": "" for folder in headers} | {source: f"#include {name}\n"}
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    found = list(violations(tmp_path))
    assert [line.split()[0] for line in found] == ([] if allowed else [source])
