"""The same trained `SVC` through fewbits and through da4ml, on the same part and flow."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from da4ml.codegen import RTLModel
from da4ml.trace import FixedVariableArray, HWConfig, comb_trace, to_pipeline
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from fewbits.boards import measure
from fewbits.model import Dataset, Rounding, SVMModel, choose_precision, from_sklearn
from fewbits.model.decision import Decision
from fewbits.model.inputs import Scaler
from fewbits.model.svm.real import FloatSVM

from .common import ROUTING_SEEDS, Measured, dataset, measured, print_head, print_row

BOARD = "ulx3s-85f"
TABLES = ("breast-cancer", "files/data_banknote_authentication.txt")
SIGMAS = 4


def fitted(data: Dataset) -> Pipeline:
    svc = SVC(kernel="poly", degree=2, coef0=1, C=10)
    return make_pipeline(StandardScaler(), svc).fit(data.x_train, data.y_train)


def as_trained(pipeline: Pipeline, data: Dataset) -> SVMModel:
    """All the support vectors, at the cheapest widths that keep the training rows' accuracy."""
    scaler, svc = pipeline
    source = FloatSVM(
        scaler=Scaler.unclipped(scaler.mean_, 1 / (SIGMAS * scaler.scale_)),
        reach=(-1, 0.7),
        kept=np.arange(scaler.n_features_in_),
        vectors=svc.support_vectors_ * svc._gamma * SIGMAS,
        offsets=np.full(len(svc.support_), float(svc.coef0)),
        coefficients=svc.dual_coef_,
        intercepts=svc.intercept_,
        degree=svc.degree,
        decision=Decision.SIGN,
    )
    precision = choose_precision(source, data.x_train, svc.classes_.searchsorted(data.y_train))
    return SVMModel.quantize(source, precision, svc.classes_)


def through_da4ml(model: SVMModel, data: Dataset) -> Measured:
    """`model`'s very arithmetic as da4ml compiles it: a sample a clock, with no flow control.

    It gets a register after every adder, its best case, since flip-flops are not counted.
    """
    word, formats, precision = model.inputs.format, model.formats, model.precision
    mode = {Rounding.TRUNCATE: "TRN", Rounding.HALF_UP: "RND"}[precision.rounding]

    def held(value: FixedVariableArray, name: str, overflow: str = "WRAP") -> FixedVariableArray:
        word = formats[name]
        whole_bits = word.width - word.signed - word.fraction
        return value.quantize(int(word.signed), whole_bits, word.fraction, overflow, mode)

    def real(name: str) -> np.ndarray:
        return formats[name].real(getattr(model, f"{name}s"))

    ends = (np.full(len(model.kept), code * word.step) for code in (word.min, word.max, 1))
    x = FixedVariableArray.from_lhs(*ends, hwconf=HWConfig(-1, -1, -1))
    overflow = "SAT" if precision.inner_width else "WRAP"
    inner = held(x @ real("vector").T + real("offset"), "inner", overflow)
    score = held(held(inner * inner, "power2") @ real("coefficient").T + real("intercept"), "score")
    logic = comb_trace(x, score)

    codes = model.encode(data.x_test)
    scores = logic.predict(word.real(codes[:, model.kept]))
    assert np.array_equal(scores, formats["score"].real(model.evaluate(codes).scores))
    with TemporaryDirectory() as folder:
        RTLModel(to_pipeline(logic, 1, retiming=False), "peer", folder).write()
        files = {path.name: path.read_text() for path in Path(folder, "src").rglob("*.v")}
    report = measure(files, BOARD, top="peer", seeds=ROUTING_SEEDS)
    return Measured(float(np.mean(model.labels[(scores[:, 0] >= 0) * 1] == data.y_test)), 1, report)


def compacted(pipeline: Pipeline, data: Dataset, tolerance: float | None = None) -> SVMModel:
    rows = np.column_stack([data.x_train, data.y_train])
    model = from_sklearn(pipeline, rows, compact=True, tolerance=tolerance)
    assert isinstance(model, SVMModel)
    return model


def models(data: Dataset) -> tuple[Pipeline, SVMModel, SVMModel, SVMModel]:
    """The SVC, its fixed-point form, and our models at the default tolerance and at none."""
    svc = fitted(data)
    return svc, as_trained(svc, data), compacted(svc, data), compacted(svc, data, tolerance=0)


def cross_validated(data: Dataset) -> list[float]:
    """The accuracy of each of `models`, with every row tested once."""
    x, y = np.vstack([data.x_train, data.x_test]), np.concatenate([data.y_train, data.y_test])
    right = np.zeros(4)
    for train, test in StratifiedKFold(10, shuffle=True, random_state=0).split(x, y):
        fold = replace(data, x_train=x[train], y_train=y[train])
        right += [np.sum(model.predict(x[test]) == y[test]) for model in models(fold)]
    return list(right / len(y))


def main() -> None:
    print_head("Data", "Tool and model", "Vectors", "10-fold accuracy", *Measured.COLUMNS)
    for name in TABLES:
        data = dataset(name)
        pipeline, whole, ours, strict = models(data)
        svc, fixed, tuned, tuned_strictly = (f"{share:.2%}" for share in cross_validated(data))
        tested = f"{pipeline.score(data.x_test, data.y_test):.2%}"
        print_row(data.name, "The float `SVC`", len(whole.vectors), svc, tested, *[""] * 7)
        for words, model, accuracy in (
            ("", ours, tuned),
            (", tolerance 0", strict, tuned_strictly),
        ):
            core = measured(model, data, BOARD, cycles=1)
            print_row("", f"fewbits{words}", len(model.vectors), accuracy, *core.cells())
        for words, model, accuracy in (("our model", ours, tuned), ("the SVC", whole, fixed)):
            core = through_da4ml(model, data)
            print_row("", f"da4ml, given {words}", len(model.vectors), accuracy, *core.cells())
