"""Libraries that read settings and command lines."""

from imbal_audit.interpret import builtins, copies, texts
from imbal_audit.interpret.catalog import Entry, Library, Type
from imbal_audit.semantics import unknown
from imbal_audit.semantics.stores import command_lines, composing, settings

_LOAD = Entry("full_load load loads safe_load", settings.LoadSettings())
_PARSER = Type(
    "argparse.ArgumentParser",
    "handle",
    [
        Entry("add_argument", command_lines.add_option, "* dest:name default action:how nargs:size"),
        Entry("set_defaults", command_lines.set_defaults),
        Entry("parse_args", command_lines.ParseOptions()),
        Entry("parse_known_args", command_lines.ParseOptions(with_rest=True)),
        Entry("*", builtins.same),  # groups and subcommands share its names
    ],
)
_JSON = [
    Entry("load loads", settings.LoadSettings(may_hold_rows=True)),
    Entry("dump", settings.as_text, "obj:data fp:path"),
    Entry("dumps", settings.as_text),
]
_HYDRA = [
    Entry("main", composing.supply_settings, "config_path:path config_name:name", is_decorator=True),
    Entry("call instantiate", composing.instantiate),
]
_YAML = Type("ruamel.yaml.YAML", "handle", [_LOAD])
LIBRARIES = [
    Library(
        "argparse",
        [Entry("ArgumentParser", settings.handle, returns=_PARSER.name), Entry("Namespace", builtins.mapping)],
        [_PARSER],
    ),
    Library(
        "click rich_click",
        [Entry("argument option", command_lines.supply_option, "* default is_flag:how nargs:size", is_decorator=True)],
    ),
    Library(
        "sys",
        [Entry("exit", builtins.exit_), Entry("*", unknown.summary)],
        constants=[Entry("argv", command_lines.words)],
    ),
    Library("typer", [Entry("Option", builtins.field, "default")]),
    Library("pydantic", [Entry("Field", builtins.field, "default * default_factory:function")]),
    Library(
        "attr attrs",
        [Entry("field ib", builtins.field, "* default factory:function"), Entry("evolve", copies.replace)],
        has_common_name=True,
    ),
    Library("hydra", _HYDRA),
    Library("yaml omegaconf toml tomli tomllib", [_LOAD, Entry("dump dumps safe_dump", unknown.show)]),
    Library("json", _JSON),
    Library("ruamel", [_LOAD, Entry("YAML", settings.handle, returns=_YAML.name)], [_YAML]),
    Library("dvc", [Entry("params_show", settings.LoadSettings("params.yaml"))]),
    Library("addict box easydict munch", [Entry("*", builtins.mapping)], has_common_name=True),
    Library("pyprojroot from_root", [Entry("from_root here", texts.project_root)], has_common_name=True),
]
