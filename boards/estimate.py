"""Resources without synthesis, and the folding that a board can hold."""

from dataclasses import dataclass, replace
from math import ceil, prod, sqrt

from ..gateware.fabric import Fabric
from ..gateware.folding import SLOWEST, Folding, Planner, pace, plan
from ..model.errors import InputError
from ..model.integer import IntegerModel
from .catalog import Board, BoardLike, find_board
from .chips.base import Resources

FABRICS = {
    "ice40": Fabric(
        read_latency=1,
        bram_shapes=((256, 16), (512, 8), (1024, 4), (2048, 2)),
        paged=True,
        distributed_ram=False,
        dsp_bits=16,
        carry_luts=0.3,
        gate_adder_bits=2,
        adders_select=True,
        flop_price=1,
        dsp_price=60,
    ),
    "ecp5": Fabric(carry_luts=1),
    "gowin": Fabric(carry_luts=1),
}

# The LUTs that the tools report, for each counted LUT and each bare flip-flop.
_WEIGHTS = {"ice40": (1.04, 1.1), "ecp5": (0.94, 0.0), "gowin": (1.3, 0.0)}

LINK_LUTS, LOADING_LINK_LUTS = 480, 650
"""The most that the rest of a design takes, without and with the logic that loads weights."""
FILL = 0.88
"""The share of a chip's LUTs up to which placement and routing reliably succeed."""
COMFORTABLE_LUTS = 4_000
"""With no rate asked for, a core is slowed to about this size, so that it builds in minutes."""

_UNAFFORDABLE = 1e6


@dataclass(frozen=True)
class Estimate(Resources):
    """A core's resources, without the link around it. `cycles` a sample is exact."""

    cycles: int = 0


@dataclass(frozen=True)
class Choice:
    folding: Folding
    estimate: Estimate

    @property
    def spram(self) -> frozenset[str]:
        """The tables that go in SPRAM."""
        return self.folding.fabric.external


def estimate_core(
    model: IntegerModel,
    board: BoardLike,
    *,
    lanes: int | None = None,
    cycles: int | None = None,
    reloadable: bool = False,
) -> Choice:
    """The cheapest folding for the board's family, whether or not it fits the board."""
    board = find_board(board)
    fabric = _fabric(board)
    return _choice(
        board, plan(model, lanes=lanes, cycles=cycles, fabric=fabric, reloadable=reloadable)
    )


def choose_folding(
    model: IntegerModel,
    board: BoardLike,
    *,
    lanes: int | None = None,
    cycles: int | None = None,
    reloadable: bool = False,
) -> Choice:
    """A folding that fits the board: the cheapest that meets `cycles`, or else a fast one.

    If there is none, the `InputError` says what is short and what would fit.
    """
    folder = BoardPlanner(model, find_board(board), reloadable=reloadable)
    fixed_lanes, wanted = pace(model, lanes, cycles)
    if cycles is None:
        choice = folder.fastest(fixed_lanes, None if lanes else COMFORTABLE_LUTS)
    else:
        choice = folder.fitting(fixed_lanes, wanted)
    if choice is None:
        raise InputError(folder.refusal(lanes, cycles))
    return choice


class BoardPlanner:
    """Folds one model for one board, trading LUTs, block RAM and DSP blocks until it fits."""

    def __init__(
        self,
        model: IntegerModel,
        board: Board,
        *,
        reloadable: bool = False,
        max_luts: int | None = None,
    ) -> None:
        self._model, self._board = model, board
        self._reloadable, self._max_luts = reloadable, max_luts
        self._planner = Planner(model, _fabric(board), reloadable)

    def fitting(self, lanes: int, cycles: int) -> Choice | None:
        """The cheapest folding at this pace that fits."""
        choice = self._nearest(lanes, cycles)
        return None if self._shortages(choice) else choice

    def fastest(self, lanes: int | None, comfortable_luts: int | None = None) -> Choice | None:
        """The folding of fewest cycles that fits, within `comfortable_luts` if any one is.

        Without `lanes`, it has as many as its pace needs.
        """
        best = self.fitting(lanes or 1, SLOWEST)
        if best is None:
            return None
        budget = max(comfortable_luts or SLOWEST, 1.25 * best.estimate.luts)
        low = trial = ceil(self._model.n_features / lanes) if lanes else 1
        while best.folding.cycles > 1.04 * low:
            choice = self.fitting(*pace(self._model, lanes, trial))
            if choice and choice.estimate.luts <= budget:
                best = choice
            else:
                low = trial + 1
            trial = min(best.folding.cycles - 1, int(sqrt(low * best.folding.cycles)))
        return best

    def refusal(self, lanes: int | None, cycles: int | None) -> str:
        """Why nothing fits at this pace, and what would."""
        name, model = self._board.name, self._model
        if fastest := self.fastest(lanes if cycles and lanes == 1 else None):
            wanted = _choice(self._board, self._planner.fold(*pace(model, lanes, cycles)))
            return (
                f"at {wanted.folding.cycles:,} cycles a sample the core needs about "
                f"{' and '.join(self._shortages(wanted))} on {name}; it would fit with "
                f"--lanes {fastest.folding.lanes} --cycles {fastest.folding.cycles}"
            )
        smallest, (_, bits) = self._nearest(1, SLOWEST), storage_bits(self._board)
        return (
            f"the model does not fit {name} at any speed: it needs about "
            f"{' and '.join(self._shortages(smallest))}. It has {model.model_bits / 1000:,.0f} "
            f"kbit of parameters and the board stores {bits / 1000:,.0f}; train one with fewer "
            "vectors or dimensions, let `fewbits fit` choose one, or take a larger board"
        )

    def _room(self, folding: Folding) -> Resources:
        capacity, loads = self._board.capacity, self._reloadable or folding.fabric.external
        luts = int(FILL * capacity.luts) - (LOADING_LINK_LUTS if loads else LINK_LUTS)
        return replace(capacity, luts=min(luts, self._max_luts or luts))

    def _shortages(self, choice: Choice) -> list[str]:
        return choice.estimate.beyond(self._room(choice.folding))

    def _overrun(self, choice: Choice) -> float:
        used, room = choice.estimate, self._room(choice.folding)
        pairs = zip(vars(used).values(), vars(room).values(), strict=False)
        return sum(max(0, need - have) / max(have, 1) for need, have in pairs)

    def _nearest(self, lanes: int, cycles: int) -> Choice:
        """The first folding that fits, or else the one that misses by the least."""
        board = self._board
        movable = self._planner.network(lanes).matrices if _has_spram(board) else []
        tried = []
        for moved in range(len(movable) + 1):
            fabric = replace(_fabric(board), external=frozenset(movable[:moved]))
            for _ in range(5):
                tried.append(choice := _choice(board, self._planner.fold(lanes, cycles, fabric)))
                if not self._shortages(choice):
                    return choice
                fabric, before = self._repriced(choice), fabric
                if fabric == before or choice.estimate.luts > 2 * self._room(choice.folding).luts:
                    break
        return min(tried, key=self._overrun)

    def _repriced(self, choice: Choice) -> Fabric:
        """Dearer prices for what ran out; or, if only LUTs did, cheaper ones for what is spare."""
        fabric, used, room = choice.folding.fabric, choice.estimate, self._room(choice.folding)
        if used.brams > room.brams:
            fabric = replace(fabric, bram_price=fabric.bram_price * 2.5, paged=True)
        if used.dsps > room.dsps:
            fabric = replace(fabric, dsp_price=fabric.dsp_price * 3)
        if used.sprams > room.sprams:
            fabric = replace(fabric, bank_price=fabric.bank_price * 8)
        if fabric == choice.folding.fabric and used.dsps < room.dsps:
            fabric = replace(fabric, dsp_price=fabric.dsp_price / 2)
        return fabric


def storage_bits(board: Board) -> tuple[int, int]:
    """The bits that a board holds in block RAM, and with the SPRAM that it can load as well."""
    fabric, capacity = _fabric(board), board.capacity
    in_bram = capacity.brams * prod(fabric.bram_shapes[0])
    return in_bram, in_bram + capacity.sprams * prod(fabric.bank_shape) * _has_spram(board)


def _has_spram(board: Board) -> bool:
    return board.capacity.sprams > 0 and board.weights_offset is not None


def _fabric(board: Board) -> Fabric:
    fabric = FABRICS[board.family]
    return fabric if board.capacity.dsps else replace(fabric, dsp_price=_UNAFFORDABLE)


def _choice(board: Board, folding: Folding) -> Choice:
    cost, (per_lut, per_flop) = folding.cost, _WEIGHTS[board.family]
    luts = round(per_lut * cost.luts + per_flop * cost.flops)
    return Choice(folding, Estimate(luts, cost.brams, cost.dsps, cost.banks, folding.cycles))
