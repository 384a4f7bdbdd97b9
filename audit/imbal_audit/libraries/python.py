"""Python's own library, and the small packages that store objects and read settings."""

from imbal_audit.libraries.table import Library, table

_BUILTINS = {
    "keep": "abs float int",
    "keep rounds": "round",
    "listing": "frozenset iter list set tuple",
    "mapping": "dict vars",
    "backwards": "reversed",
    "sort": "sorted",
    "best": "max min",
    "total": "sum",
    "length": "len",
    "counter": "range",
    "enumerate": "enumerate",
    "zip": "zip",
    "map": "map",
    "next": "next",
    "super": "super",
    "getattr": "getattr",
    "setattr": "setattr",
    "open": "open",
    "exit": "exit quit",
    "to-text": "format str",
    "show": "display print",
    "summary": "all any bool callable hasattr id input isinstance repr type",
    "run-inline": "__imbal_run__",
}
_OS = {
    "join-path": "join Path PosixPath PurePath",
    "absolute": "abspath expanduser fspath normpath realpath",
    "working-directory": "cwd getcwd",
    "dirname": "dirname",
    "basename": "basename",
    "environment": "environ.get getenv",
    "summary": "*",
}
_HELPERS = {
    "copy": "copy deepcopy",
    "partial": "partial",
    "product": "product",
    "mapping": "asdict Namespace OrderedDict SimpleNamespace",
    "record-type": "namedtuple",
    "field": "field Field",
    "argument-parser": "ArgumentParser",
    "summary": "Counter",
    "same": "tqdm",
    "counter": "trange",
}
_PICKLES = {"write streams": "dump", "read streams": "load", "runner": "Parallel", "same": "delayed"}
LIBRARIES = [
    Library("builtins", table(_BUILTINS)),
    Library("os pathlib", table(_OS)),
    Library("argparse collections copy dataclasses functools itertools pydantic tqdm types", table(_HELPERS)),
    Library("random", table({"sample": "choices sample", "random": "randint random uniform", "summary": "*"})),
    Library("math statistics sys time", table({"exit": "exit", "summary": "*"})),
    Library("_pickle cloudpickle dill joblib pickle", table(_PICKLES)),
    Library("bz2 gzip io", table({"open": "open"})),
    Library(
        "json omegaconf toml tomli tomllib yaml",
        table({"load-settings": "full_load load loads safe_load", "show": "dump dumps safe_dump"}),
    ),
    Library("addict box easydict munch", table({"mapping": "*"})),
    Library("from_root pyprojroot", table({"project-root": "from_root here"})),
]
