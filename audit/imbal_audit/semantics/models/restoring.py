"""A model that takes over what a saved one has learned."""

from imbal_audit.domain.objects import Estimator
from imbal_audit.domain.values import NONE, Value, leaves
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.models.making import Make
from imbal_audit.semantics.models.parts import model_of
from imbal_audit.semantics.stores.files import Read


def restore(machine: Machine, model: Estimator, saved: Value) -> Estimator:
    machine.may_start_afresh()
    machine.update(model, model.but(traits=model.traits - {"past its best"}))
    for source in [each for each in leaves(saved) if isinstance(each, Estimator) and each.fit.trainings][:1]:
        machine.update(model, model.but(fit=source.fit))
    return model


def set_weights(machine: Machine, call: Call) -> Value:
    restore(machine, model_of(call), call.first)
    return NONE


def load_weights(machine: Machine, call: Call) -> Value:
    return restore(machine, model_of(call), Read()(machine, call))


def loaded_booster(machine: Machine, call: Call) -> Value:
    return restore(machine, Make("booster").plain(call), Read()(machine, call) if call.given("path") else NONE)
