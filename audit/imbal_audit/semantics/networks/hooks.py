"""A trainer that calls the methods of the project's own module, and of its data module, by their names."""

from typing import NamedTuple

from imbal_audit.domain.data import Data, data_in, varying
from imbal_audit.domain.events import Measure
from imbal_audit.domain.join import join
from imbal_audit.domain.objects import Estimator, Instance
from imbal_audit.domain.rows import Rows, Training
from imbal_audit.domain.values import NONE, Const, Dict, Seq, Value, constant, options
from imbal_audit.interpret.call import Call
from imbal_audit.interpret.machine import Machine
from imbal_audit.semantics.models.fitting import train
from imbal_audit.semantics.models.making import change_settings
from imbal_audit.semantics.models.parts import as_models, model_of
from imbal_audit.semantics.models.predicting import predict
from imbal_audit.semantics.networks.loading import as_data_set
from imbal_audit.semantics.networks.passes import backward
from imbal_audit.semantics.networks.trainers import keep_best, scores_of
from imbal_audit.semantics.scoring.measures import note_sum


def _hook(machine: Machine, owner: Value | None, name: str, call: Call, *arguments: Value) -> Value | None:
    """None unless the project defines it."""
    defining = [each for each in options(owner or NONE) if isinstance(each, Instance) and each.cls.find(name)]
    return (
        join([machine.call_method(each, name, call.with_arguments(*arguments)) for each in defining])
        if defining
        else None
    )


class Stage(NamedTuple):
    """The names of its hooks."""

    loader: str
    step: str
    ends: tuple[str, ...] = ()  # those that take an argument get what the steps returned

    def rows(self, machine: Machine, call: Call, given: Value | None, *owners: Value | None) -> Data | None:
        for owner in () if given else owners:
            given = given or _hook(machine, owner, self.loader, call)
        return as_data_set(given) if given and not isinstance(given, Const) else None

    def run(self, machine: Machine, module: Value, data: Data, call: Call) -> Value:
        output = _hook(machine, module, self.step, call, *machine.items(data.having("batches")), varying()) or Data()
        outputs = Seq([machine.collected(output, Seq(), call.place)])
        for name in self.ends:
            _hook(machine, module, name, call, outputs)
        return outputs


class CallHooks(NamedTuple):
    """Trains, if it has a stage for that, and then scores or predicts."""

    name: str  # as the hooks that set things up are told it
    setting_up: tuple[str, ...]
    scoring: Stage
    training: Stage | None = None
    only_predicts: bool = False
    plateau: tuple[str, str] = ("", "")  # the hook that makes schedulers, and the key that gives one a score

    def __call__(self, machine: Machine, call: Call) -> Value:
        trainer = model_of(call)
        module = call.given("model") or trainer.settings.get("<module>") or Data()
        first = call.given("features" if self.training else "validation")
        is_source = isinstance(first, Instance) and any(first.cls.find(each.loader) for each in self._stages)
        source = call.given("table") or (first if is_source else trainer.settings.get("<source>")) or NONE
        change_settings(machine, trainer, {"<module>": module, "<source>": source})
        for owner in (source, module):
            for name in self.setting_up:
                _hook(machine, owner, name, call, Const(self.name))
        network = next(iter(as_models(module, call.place)), trainer)
        if self.training:
            data = self.training.rows(machine, call, None if is_source else first, source, module) or as_data_set(None)
            train(machine, network, data, call.with_arguments())
            network.fit.trainings[0].is_a_step, earlier = True, len(machine.run.own(Measure))
            outputs = self.training.run(machine, module, data, call)
            for measure in machine.run.own(Measure)[earlier:]:
                measure.is_progress = True
            if any(each.origin.measures or each.origin.prediction for each in data_in(outputs)):
                backward(machine, call.with_arguments(outputs))
        given = None if is_source and not self.training else call.given("validation")
        if (scored := self.scoring.rows(machine, call, given, source, module)) is None:
            return Data()
        if self.only_predicts:
            outputs = self.scoring.run(machine, module, scored, call)
            is_followed = any(each.is_predicted for each in data_in(outputs))
            return outputs if is_followed else Seq([predict(machine, network, scored, "output", call)])
        score = scores_of(machine, network, scored, call, lambda _: self.scoring.run(machine, module, scored, call))
        if self.training:
            keep_best(
                machine, network, score, call, trainer.setting("callbacks"), self._scheduler(machine, module, call)
            )
        return score

    @property
    def _stages(self) -> list[Stage]:
        return [*filter(None, [self.training, self.scoring])]

    def _scheduler(self, machine: Machine, module: Value, call: Call) -> Value | None:
        hook, key = self.plateau
        pending = [_hook(machine, module, hook, call) or NONE]
        for each in pending:
            if isinstance(each, Dict) and (monitor := each.entries.get(key)):
                is_held_out = "train" not in str(constant(monitor))
                return (
                    Estimator("callback", "the scheduler", call.place, frozenset(["stops early"]))
                    if is_held_out
                    else None
                )
            inner = (
                each.entries.values()
                if isinstance(each, Dict)
                else each.items
                if isinstance(each, Seq)
                else options(each)
            )
            pending += [value for value in inner if value not in pending]
        return None


class KeepArguments(NamedTuple):
    """Those of the method that calls it, in an attribute."""

    attribute: str

    def __call__(self, machine: Machine, call: Call) -> Value:
        frame = machine.frame
        if frame.function and isinstance(frame.receiver, Instance) and not call.arguments:
            names = [each.name for each in frame.function.node.parameters[1:] if each.name in frame.scope.names]
            machine.put(
                frame.receiver.attributes, self.attribute, Dict({name: frame.scope.names[name] for name in names})
            )
        return NONE


def log(machine: Machine, call: Call) -> Value:
    """What is logged for each held-out batch is averaged over them."""
    for data in data_in(*call.values) if call.option("average") is not False else ():
        if not any(each.prediction and each.rows and _is_fitted(machine, each.rows) for each in data.origin.measures):
            note_sum(machine, data, call.place)
    machine.show(call.values)
    return NONE


def _is_fitted(machine: Machine, rows: Rows) -> bool:
    return any(rows.same_as(each.rows) for each in machine.run.own(Training)[-2:])
