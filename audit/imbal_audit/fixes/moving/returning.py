"""A function that returns resampled rows returns the real ones, and its caller resamples them.

The next round then finds the sampler beside the split. Other callers get what they did.
"""

import libcst as cst

from imbal_audit.fixes.editing.nodes import assigned, constant, elements, last_name, target
from imbal_audit.fixes.moving.clearing import Clearing
from imbal_audit.fixes.moving.deferring import Deferral
from imbal_audit.fixes.moving.flow import Flow
from imbal_audit.fixes.moving.routes import Route
from imbal_audit.fixes.moving.steps import resampling
from imbal_audit.fixes.moving.supplies import CHOSEN, StandIn, Supply
from imbal_audit.fixes.project import EditedProject, Site
from imbal_audit.fixes.unfixable import require
from imbal_audit.report.finding import Finding


def result_of(supply: Supply) -> cst.Return | None:
    """Where its function hands the rows back."""
    names, flow = supply.names, Flow(supply.names, supply.seeds)
    function = names.function_around(supply.place)
    returns = [each for each in names.script.all(cst.Return, function) if each.value and flow.holds_rows(each.value)]
    require(len(returns) <= 1, "its function returns the rows in several places")
    return returns[0] if function and returns else None


class Returning:
    def __init__(self, project: EditedProject, supply: Supply, result: cst.Return, site: Site) -> None:
        """`site` calls the function."""
        self._project, self._supply, self._result, self._site = project, supply, result, site
        self._names, self._flow = supply.names, Flow(supply.names, supply.seeds)
        self._function = require(supply.names.function_around(result), "it is no function")
        self._call = require(site.node if isinstance(site.node, cst.Call) else None, "its caller cannot be edited")
        self._statement = statement = site.names.script.statement(site.node)
        results = elements(result.value) or [result.value or site.node]
        self._outputs = elements(target(statement)) or [target(statement) or site.node]
        self._rows = {at: each for at, each in enumerate(results) if self._flow.holds_rows(each)}
        is_plain = assigned(statement) is site.node and len(self._outputs) == len(results)
        is_plain &= len(self._rows) == 2 or len(results) == 1
        require(is_plain, f"{site.names.script.where(site.node)} does not name features and labels")
        self._given = supply.names.arguments(self._call, self._function)

    def remake(self, finding: Finding, sampler: StandIn) -> bool:
        """The caller makes the sampler anew. False if that does not bring it to a split."""
        caller, call = self._project.edits(self._site.names), self._call
        require(CHOSEN not in self._names.script.text(self._function), "the function gives its own sampler")
        switch, test = self._own_switch()
        switch = switch or self._return_real_rows("")
        if len(self._rows) == 2:
            self._resample(switch, sampler.code(caller, call), test)
            return True
        require(not test, "it may not resample")
        text = caller.script.text(call, {given: "False"} if (given := self._given.get(switch)) else None)
        text = text if given else f"{text[:-1].rstrip().rstrip(',')}{', ' * bool(call.args)}{switch}=False)"
        seeds = caller.names.made_by(self._statement)
        return Deferral(self._project, finding).of_sampler(Supply(caller.names, seeds, {call: text}, sampler))

    def hand_over(self) -> None:
        """The function returns its sampler too, which its supply has left in a variable."""
        caller, sampler = self._project.edits(self._site.names), self._supply.sampler
        require(len(self._rows) == 2, "its function returns features and labels in one table")
        assert isinstance(sampler, StandIn)
        switch = self._return_real_rows(sampler.code(caller, self._result))
        self.take_over(switch)

    def take_over(self, switch: str) -> None:
        caller = self._project.edits(self._site.names)
        name = caller.fresh("sampler")
        caller.wrap(self._outputs[-1], "", f", {name}")
        self._resample(switch, name, f"{name} is not None")

    def earlier_switch(self) -> str:
        """The parameter that the fix for another caller has given the function."""
        words = [each.name.value for each in self._function.params.params[-1:] if each.name.value.startswith("resampl")]
        return next((word for word in words if f"if not {word}:" in self._names.script.text(self._function)), "")

    def _resample(self, switch: str, sampler: str, test: str) -> None:
        caller = self._project.edits(self._site.names)
        line = resampling(sampler, *(caller.script.text(self._outputs[at]) for at in self._rows))
        caller.insert_after(self._statement, [caller.guarded(test, line) if test else line])
        if given := self._given.get(switch):
            caller.replace(given, "False")
        elif switch:
            caller.set_keyword(self._call, switch, "False")

    def _own_switch(self) -> tuple[str, str]:
        """The parameter by which the function resamples or not, and the caller's test for that unless it is sure."""
        names, script, place = self._names, self._names.script, self._supply.place
        for branch in script.ancestors(place):
            found = (
                names.definition(branch.test)
                if isinstance(branch, cst.If) and script.holds(branch.body, place)
                else None
            )
            if found and isinstance(parameter := script.parent(found.name), cst.Param):
                given = self._given.get(found.name.value)
                if constant(given or parameter.default) is True:
                    return found.name.value, ""
                return found.name.value, self._site.names.script.text(require(given, "it may not resample"))
        return self.earlier_switch(), ""

    def _return_real_rows(self, sampler: str) -> str:
        """Gives the parameter that asks for them. There is none if the function has no other caller."""
        script, edits, result = self._names.script, self._project.edits(self._names), self._result
        word, rows = self._function.name.value, [*self._rows.values()]
        outside = self._project.borrowed_words(script.path)
        mentions = sum(last_name(each) == word for each in script.all(cst.Name))
        mentions += max(outside.count(word) - 1, word in outside)
        is_alone = len(rows) == 2 and mentions <= 2 and word not in script.unread_words
        route = Route((rows[0], rows[-1]), ())
        clearing = Clearing(edits, self._supply, self._flow, {result: route}, rows if is_alone else (), (), ())
        real = dict(zip(route.start, clearing.real(route, result), strict=True))
        clearing.finish()
        for last in elements(result.value)[-1:] if sampler else ():
            real[last] = f"{real.get(last) or script.text(last)}, {sampler}"
        if is_alone:
            edits.replace(result, script.text(result, real))
            return ""
        switch = edits.fresh("resample", "resampled")
        edits.add_parameter(self._function, f"{switch}=True")
        edits.insert_before(result, [edits.guarded(f"not {switch}", edits.lifted(script.text(result, real), result))])
        return switch
