"""An object's attributes, when code sets them without naming them."""

from imbal_audit.domain.objects import Instance
from imbal_audit.domain.values import Const, Dict
from imbal_audit.interpret.machine import Machine


def attributes_of(machine: Machine, instance: Instance) -> Dict:
    """Its `__dict__`, with the class's constants, since an update may hide those too."""
    for cls in (instance.cls, *instance.cls.ancestors):
        for name in [name for name in cls.members if name not in instance.attributes]:
            if isinstance(default := instance.cls.find(name), Const):
                machine.put(instance.attributes, name, default)
    return Dict(instance.attributes)


def soften_attributes(machine: Machine, instance: Instance) -> None:
    machine.soften(attributes_of(machine, instance).entries)
