"""Python's own library, and the small packages that extend it."""

from imbal_audit.interpret import builtins, copies, iterators, namespaces, texts
from imbal_audit.interpret.catalog import Entry, Library, Type
from imbal_audit.interpret.constants import Computed, length, new_member
from imbal_audit.interpret.imports import import_by_name, run_inline
from imbal_audit.libraries.pipelines import LAUNCHES
from imbal_audit.semantics import unknown
from imbal_audit.semantics.arrays import reductions, reshaping, sampling
from imbal_audit.semantics.models import attributes
from imbal_audit.semantics.stores.files import Keyed, Read, Write
from imbal_audit.semantics.stores.launches import run_command

_BUILTINS = [
    *(Entry(each.__name__, Computed(each, reshaping.keep)) for each in (abs, float, int)),
    Entry("round", Computed(round, reshaping.Keep(rounds=True))),
    Entry("iter list tuple", builtins.listing),
    Entry("frozenset set", reshaping.as_a_set),
    Entry("dict", builtins.mapping),
    Entry("vars", builtins.vars_),
    Entry("reversed", reshaping.backwards),
    Entry("sorted", reductions.sort, "* key:function"),
    Entry("max", reductions.Best(is_highest=True), "* key:function"),
    Entry("min", reductions.Best(is_highest=False), "* key:function"),
    Entry("sum", reductions.total),
    Entry("len", length(reductions.length)),
    Entry("range", reductions.count_up),
    Entry("enumerate", iterators.enumerate_),
    Entry("zip", iterators.zip_),
    Entry("map", iterators.map_),
    Entry("filter", iterators.filter_),
    Entry("next", iterators.next_),
    Entry("__import__", import_by_name),
    Entry("exec", builtins.run_text),
    Entry("globals", namespaces.globals_),
    Entry("locals", namespaces.locals_),
    Entry("super", builtins.super_),
    Entry("getattr", builtins.getattr_),
    Entry("setattr", builtins.setattr_),
    Entry("hasattr", attributes.has_attribute),
    Entry("isinstance", attributes.is_instance),
    Entry("open", texts.open_),
    Entry("exit quit", builtins.exit_),
    Entry("format str", texts.to_text),
    Entry("display print", unknown.show),
    *(Entry(each.__name__, Computed(each, unknown.summary)) for each in (all, any, bool, callable)),
    Entry("id input repr type", unknown.summary),
    LAUNCHES,
    # What a notebook's magics are turned into.
    Entry("__imbal_cd__", texts.change_directory),
    Entry("__imbal_run__", run_inline),
    Entry("__imbal_store__ __imbal_restore__", Keyed("notebook"), "key value"),
]
_PATHS = [
    Entry("join Path PosixPath PurePath", texts.join_path),
    Entry("abspath basename dirname expanduser fspath normpath realpath splitext", texts.path_function),
    Entry("cwd getcwd", texts.working_directory),
    Entry("exists isfile", builtins.exists),
    Entry("chdir", texts.change_directory),
    Entry("popen system", run_command, "command|cmd:query"),
    Entry("environ.get getenv", texts.environment, "_ default"),
    Entry("*", unknown.summary),
]
_HELPERS = [
    Entry("copy", copies.copy),
    Entry("deepcopy", copies.deep_copy),
    Entry("replace", copies.replace),
    Entry("cache lru_cache", builtins.cached),
    Entry("chain", iterators.chain),
    Entry("chain.from_iterable", iterators.flatten),
    Entry("cycle", iterators.first_items),
    Entry("islice", iterators.slice_),
    Entry("starmap", iterators.star_map),
    Entry("partial", builtins.partial),
    Entry("product", iterators.product),
    Entry("asdict MappingProxyType OrderedDict SimpleNamespace", builtins.mapping),
    Entry("namedtuple", builtins.record_type, "_ field_names:columns"),
    Entry("astuple deque", builtins.listing),
    Entry("defaultdict", builtins.default_dict),
    Entry("reduce", iterators.reduce),
    Entry("field", builtins.field, "* default default_factory:function"),
    Entry("Counter", unknown.tally),
]
_RANDOM = [
    Entry("sample", sampling.Sample(), "population:data k:size"),
    Entry("choices", sampling.Sample(of_any_list=True), "population:data weights * k:size"),
    Entry("shuffle", sampling.shuffle_in_place),
    Entry("randint random uniform", sampling.random),
    Entry("*", unknown.summary),
]
_PICKLES = [
    Entry("dump", Write(streams=True), "obj|value:data file|filename:path"),
    Entry("load", Read(streams=True), "file|filename:path"),
    Entry("loads", Read()),
    Entry("Parallel", builtins.runner),
    Entry("Memory", builtins.disk_cache),
    Entry("delayed dumps", builtins.same),
]
LIBRARIES = [
    Library("builtins", _BUILTINS, [Type("builtins.list", "array", [Entry("index", reductions.position_of)])]),
    Library(
        "os pathlib",
        _PATHS,
        constants=[Entry("curdir pardir sep", texts.path_constant), Entry("environ", texts.variables)],
        aliases={"os": "os"},
    ),
    Library("collections copy dataclasses functools itertools types", _HELPERS),
    Library(
        "concurrent multiprocessing",
        [Entry("as_completed", builtins.listing)],
        [
            Type("concurrent.futures.Executor", "array", [Entry("submit", builtins.submit)]),
            Type("multiprocessing.pool.Pool", "array", [Entry("starmap", iterators.star_map)]),
        ],
    ),
    Library("heapq", [Entry("nlargest nsmallest", reductions.sort, "_ iterable:data key:function")]),
    Library("contextlib", [Entry("suppress", builtins.swallow_errors), Entry("closing nullcontext", builtins.same)]),
    Library("tempfile", [Entry("mkdtemp TemporaryDirectory", texts.temporary)]),
    Library("importlib", [Entry("import_module", import_by_name)]),
    Library("asyncio", [Entry("run", builtins.same)]),
    Library(
        "operator", [Entry("itemgetter", builtins.Getter()), Entry("attrgetter", builtins.Getter(of_attributes=True))]
    ),
    Library("typing", [Entry("cast", builtins.second)]),
    Library("enum", [Entry("auto", new_member)]),
    Library("random", _RANDOM),
    Library("math", [Entry("ceil floor trunc", reshaping.keep), Entry("*", unknown.summary)]),
    Library("inspect statistics time", [Entry("*", unknown.summary)]),
    Library("pickle _pickle cloudpickle dill joblib", _PICKLES, aliases={"joblib": "joblib", "pickle": "pickle"}),
    Library("io bz2 gzip", [Entry("open", texts.open_), Entry("BytesIO StringIO", texts.buffer)]),
    Library("tqdm", [Entry("tqdm", builtins.same), Entry("trange", reductions.many_numbers)]),
]
