"""The project's own classes, and their instances' attributes."""

from imbal_audit.domain.objects import Class, External, Function, Instance, Partial, Scope, Super
from imbal_audit.domain.values import Const, Dict, Seq, Value, softened
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.copies import deep
from imbal_audit.interpret.machine import Frame, Machine
from imbal_audit.syntax.nodes import Assign, ClassDef, Name, Spanned

# Another base may fill the fields from anywhere, such as the environment or the command line.
_PLAIN_BASES = ("ABC", "BaseModel", "NamedTuple", "object")
_AFTER_FIELDS = ("__post_init__", "__attrs_post_init__", "model_post_init")


def define_class(machine: Machine, node: ClassDef) -> Class:
    bases = [machine.evaluate(base) for base in node.bases]
    parents = [base for base in bases if isinstance(base, Class)]
    outer, scope = machine.frame, Scope(machine.frame.scope)
    machine.frame = Frame(outer.path, scope, outer.callers)
    machine.execute(node.body)
    methods, machine.frame = machine.frame.defined, outer
    annotated = [each.targets[0] for each in node.body if isinstance(each, Assign) and each.is_annotated]
    fields = [field for parent in parents for field in parent.fields]
    fields += [target.name for target in annotated if isinstance(target, Name)]
    # Keeping each ancestor's last mention puts a shared base after all its children, as Python does.
    ancestors = [ancestor for parent in parents for ancestor in (parent, *parent.ancestors)]
    outside = [base for base in bases if isinstance(base, External)]
    outside += [base for parent in parents for base in parent.library_bases]
    made = Class(
        node.name, outer.path, scope.names, [*dict.fromkeys(fields)], [*dict.fromkeys(ancestors[::-1])][::-1], outside
    )
    made.has_unknown_base = any(
        base.has_unknown_base if isinstance(base, Class) else not isinstance(base, External) for base in bases
    )
    for method in methods:
        method.owner, method.scope = made, outer.scope
    for wrapper in (each for each in scope.names.values() if isinstance(each, Function) and each.scope.parent):
        if not wrapper.owner:  # run on its own, it would give its method no instance
            machine.budget.uncalled.pop(wrapper.id, None)
    if hook := next(filter(None, (each.find("__init_subclass__") for each in parents)), None):
        keywords = {name: machine.evaluate(value) for name, value in node.keywords if name not in ("**", "metaclass")}
        machine.call(hook, Call(machine.place(node), [made], keywords))
    return made


def is_plain(cls: Class) -> bool:
    return all(base.dotted.endswith(_PLAIN_BASES) for base in cls.library_bases)


def instantiate(machine: Machine, cls: Class, call: Call) -> Instance:
    instance = Instance(cls, machine.inherited(cls, call))
    if cls.find("__init__"):
        machine.call_method(instance, "__init__", call)
        return instance
    is_open = call.has_hidden_keywords or call.is_open_ended or not is_plain(cls)
    for name in cls.fields:
        if isinstance(default := cls.find(name), Seq | Dict | Instance):
            instance.attributes[name] = softened(deep(machine, default)) if is_open else deep(machine, default)
        elif is_open and isinstance(default, Const):
            instance.attributes[name] = softened(default)
    # attrs takes a private field by its name without the underscore.
    named = {f"_{name}" if f"_{name}" in cls.fields else name: each for name, each in call.keywords.items()}
    instance.attributes.update(zip(cls.fields, call.arguments, strict=False), **named)
    for hook in filter(cls.find, _AFTER_FIELDS):
        machine.call_method(instance, hook, call.with_arguments())
    return instance


def instance_of(owner: Instance | Super) -> Instance:
    return owner.instance if isinstance(owner, Super) else owner


def own_attribute(machine: Machine, owner: Instance | Super | Class, name: str, node: Spanned) -> Value | None:
    """An attribute that the project's own code defines."""
    if isinstance(owner, Instance) and name in owner.attributes:
        own: Value = owner.attributes[name]
        return own
    cls = owner if isinstance(owner, Class) else instance_of(owner).cls
    found = cls.find(name, owner.after if isinstance(owner, Super) else None)
    if not isinstance(found, Function) or "staticmethod" in found.decorators:
        return found
    if "classmethod" in found.decorators:
        return Partial(found, (cls,))
    if isinstance(owner, Class):
        return found
    if found.decorators & {"property", "cached_property"}:
        value = machine.call(found, Call(machine.place(node), [instance_of(owner)]))
        if "cached_property" in found.decorators:
            machine.put(instance_of(owner).attributes, name, value)
        return value
    return Partial(found, (instance_of(owner),))
