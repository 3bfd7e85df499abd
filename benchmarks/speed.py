"""The tool's own speed: each command's wall time, and the golden models beside their peers."""

from collections.abc import Callable
from ctypes import CDLL
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from fewbits.model import HDCModel, load

from .common import dataset, print_head, print_row, timed, trained, write_table

SVC_ROWS, TORCHHD_ROWS = 500, 64
"""The peers are slow, and take the same time for each row, so they get a sample of the rows."""


def seconds_a_row(work: Callable[[], object], rows: int) -> float:
    """The best of five runs."""
    times = []
    for _ in range(5):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return min(times) / rows


def commands(folder: Path) -> None:
    sources = {"digits": "digits", "MNIST": "mnist"}
    sources["100,000 × 20 table"] = str(write_table(folder / "table.csv", rows=100_000))
    print(f"`fewbits --help`: {min(timed('--help')[0] for _ in range(5)):.2f} s")
    print_head("Seconds, SVM / HDC", *sources)
    steps = {
        "train": lambda family, data, model: ("train", family, data, "-o", model),
        "predict": lambda _, data, model: ("predict", model, data),
        "predict --on rtl": lambda _, data, model: ("predict", model, data, "--on", "rtl"),
        "generate": lambda _, data, model: ("generate", model, "-o", folder / "core"),
        "verify": lambda _, data, model: ("verify", model, data),
        "analyze --no-rtl": lambda _, data, model: ("analyze", model, data, "--no-rtl"),
        "build": lambda _, data, model: ("build", model, "--board", "ulx3s-25f", "-o", folder),
    }
    for name, step in steps.items():
        cells = []
        for data in sources.values():
            models = {
                family: folder / f"{Path(data).stem}-{family}.npz" for family in ("svm", "hdc")
            }
            times = [timed(*step(family, data, model))[0] for family, model in models.items()]
            cells.append(" / ".join(f"{seconds:.1f}" for seconds in times))
        print_row(f"`{name}`", *cells)


def against_svc(folder: Path) -> None:
    data = dataset("mnist")
    svc = SVC(kernel="poly", degree=2, coef0=1, C=10).fit(data.x_train / 255, data.y_train)
    theirs = seconds_a_row(lambda: svc.predict(data.x_test[:SVC_ROWS] / 255), SVC_ROWS)
    for family in ("svm", "hdc"):
        model = load(folder / f"mnist-{family}.npz")
        ours = seconds_a_row(lambda model=model: model.predict(data.x_test), len(data.x_test))
        report(f"Default {family.upper()} against `SVC.predict`", ours, theirs)


def keep_freed_memory() -> None:
    """Torchhd allocates 60 MB a row. Fresh pages each time would slow it up to five times."""
    trim_threshold, mmap_max = -1, -4  # glibc's numbers for these settings.
    mallopt = CDLL(None).mallopt
    assert mallopt(trim_threshold, 2**31 - 1) and mallopt(mmap_max, 0)


def against_torchhd() -> None:
    import torch
    import torchhd

    keep_freed_memory()
    model, x = trained("mnist", "hdc", items="random"), dataset("mnist").x_test
    assert isinstance(model, HDCModel)
    torch.set_num_threads(1)
    items = torchhd.embeddings.Random(model.n_features, model.dim)
    levels = torchhd.embeddings.Level(model.inputs.levels, model.dim, high=255)

    def record_encoding() -> None:
        with torch.no_grad():
            for batch in torch.tensor(x[:TORCHHD_ROWS], dtype=torch.float32).split(1):
                torchhd.multiset(torchhd.bind(items.weight, levels(batch))).sign()

    ours = seconds_a_row(lambda: model.queries(x), len(x))
    report(
        "Encoding against Torchhd, D = 10,000", ours, seconds_a_row(record_encoding, TORCHHD_ROWS)
    )


def report(what: str, ours: float, theirs: float) -> None:
    print_row(what, f"{1 / ours:,.0f}", f"{1 / theirs:,.0f}", f"{theirs / ours:,.0f} ×")


def main() -> None:
    with TemporaryDirectory() as folder:
        commands(Path(folder))
        print_head("MNIST images a second, on one thread", "fewbits", "Peer", "Ratio")
        with threadpool_limits(1):
            against_svc(Path(folder))
            against_torchhd()
