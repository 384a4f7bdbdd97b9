"""IMB104: a sampler is a step of scikit-learn's `Pipeline`."""

from collections.abc import Iterator

from imbal_audit.faults import Edit, Fault, Fix, Span, Step
from imbal_audit.flow.estimators import all_parts, steps_of
from imbal_audit.flow.trace import Built, Trace
from imbal_audit.flow.values import Estimator
from imbal_audit.rules._examples import SPLIT, example
from imbal_audit.rules.rule import Rule


def check(trace: Trace) -> Iterator[Fault]:
    plain = [built for built in trace.all(Built) if built.maker and "plain" in built.pipeline.traits]
    for built in plain:
        pipeline = built.pipeline
        steps = steps_of(pipeline)
        # A sampler's pipeline works as the last step, and changes the number of rows anywhere else.
        inner = [each for step in steps[:-1] for part in step if "plain" not in part.traits for each in all_parts(part)]
        samplers = (part for part in (*inner, *(steps or [[]])[-1]) if part.kind == "sampler")
        if sampler := next((each for each in samplers if _can_meet(each, pipeline)), None):
            message = f"{sampler.name} is a step of scikit-learn's {pipeline.name}, which cannot resample"
            story = (Step(sampler.place.span, "this sampler"),) * (sampler.place is not pipeline.place)
            advice = f"Use `from imblearn.pipeline import {pipeline.name}`."
            if _nests(built):
                advice += " It takes no pipeline as a middle step, so list the inner steps in its place."
            yield Fault(
                RULE.code,
                pipeline.place.span,
                message,
                "scikit-learn's pipeline",
                story,
                advice,
                fix=_fix(built, plain),
            )


def _can_meet(sampler: Estimator, pipeline: Estimator) -> bool:
    """Not if branches keep them apart, or if another branch gives the same sampler the right pipeline."""
    rivals = (each.pipeline for each in pipeline.place.run.own(Built) if each.pipeline.place.excludes(pipeline.place))
    has_rival = any("plain" not in each.traits and sampler in all_parts(each) for each in rivals)
    return not (sampler.place.excludes(pipeline.place) or (has_rival and sampler.place.conditions))


def _nests(built: Built) -> bool:
    return any(part.kind == "pipeline" for step in steps_of(built.pipeline)[:-1] for part in step)


def _fix(built: Built, plain: list[Built]) -> Fix | None:
    maker, name = built.maker, built.pipeline.name
    if not (maker and maker.statement and built.function) or _nests(built) or maker.importer != built.function.path:
        return None
    path, statement, title = maker.importer, maker.statement, "use imbalanced-learn's pipeline"
    *_, start, separator = statement
    # imbalanced-learn's pipeline does all that scikit-learn's does, except hold a pipeline as a middle step.
    is_free = not any(_nests(each) for each in plain if each.maker and each.maker.importer == path)
    if is_free and statement[0] == "from" and statement[1] == "sklearn.pipeline":
        others = [each for each in statement[3] if each[0] not in ("Pipeline", "make_pipeline")]
        if not others:
            return Fix(title, (Edit(Span(path, *statement[4:6]), "imblearn.pipeline"),), safe=True)
    alias = "ImbalancedPipeline" if name == "Pipeline" else "make_imbalanced_pipeline"
    new_import = Edit(Span(path, start, start), f"from imblearn.pipeline import {name} as {alias}{separator}")
    return Fix(title, (new_import, Edit(built.function, alias)), safe=True)


RULE = Rule(
    code="IMB104",
    name="sampler-in-sklearn-pipeline",
    level="error",
    summary="A sampler is a step of scikit-learn's `Pipeline`.",
    explanation="""\
scikit-learn's pipeline knows only transformers. With a sampler in the middle it raises `TypeError` when it is
fitted, and with one at the end it resamples nothing, silently. imbalanced-learn's pipeline takes the same
arguments, and runs samplers during `fit` only.

`--fix` changes the import.
""",
    wrong=(
        example(
            SPLIT,
            "model = make_pipeline(SMOTE(random_state=0), RandomForestClassifier(random_state=0))",
            "model.fit(X_train, y_train)",
            "print(f1_score(y_test, model.predict(X_test)))",
            imports="from sklearn.pipeline import make_pipeline",
        ),
    ),
    right=(
        example(
            SPLIT,
            "model = make_pipeline(SMOTE(random_state=0), RandomForestClassifier(random_state=0))",
            "model.fit(X_train, y_train)",
            "print(f1_score(y_test, model.predict(X_test)))",
        ),
    ),
    check=check,
)
