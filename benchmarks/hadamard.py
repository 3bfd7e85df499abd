"""Hadamard against random items on MNIST, at about 10,000 dimensions on the ULX3S-85F."""

from fewbits.boards import choose_folding, measure
from fewbits.gateware import emit

from .common import Measured, dataset, measured, print_head, print_row, trained

BOARD = "ulx3s-85f"
CORES = [("hadamard", 80), ("random", 2_500), ("random", 1_000)]
WIDEST_CYCLES = 313
"""The random-item core that wastes least and still fits the part. It is packed, but not routed."""


def main() -> None:
    print_head("Items", *Measured.COLUMNS)
    for items, cycles in CORES:
        model = trained("mnist", "hdc", items=items)
        print_row(items, *measured(model, dataset("mnist"), BOARD, cycles=cycles).cells())
    model = trained("mnist", "hdc", items="random")
    design = emit(model, choose_folding(model, BOARD, cycles=WIDEST_CYCLES).folding)
    widest = measure(design.verilog, BOARD, top=design.interface.top)
    print_row("random", "", WIDEST_CYCLES, f"{widest.luts:,}", widest.brams, widest.dsps, *[""] * 3)
