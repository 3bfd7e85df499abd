"""The whole classifier as one component."""

from math import ceil
from typing import Any

from amaranth.hdl import Module, ResetInserter, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ..model.errors import require
from ..model.integer import IntegerModel
from .fabric import MemoryStyle
from .flow import Flow
from .folding import Folding, for_reloading, plan
from .framer import Framer, sample_stream
from .images import reload_image
from .ledger import Ledger, result_stream
from .loader import LOAD, Loader
from .lowering import core_formats, lower
from .outlet import Outlet
from .pointwise import Saturator
from .tables import RamFactory, Store, image

NEWS_CLOCKS = 3
"""The framer learns this late that a slot of the ledger was claimed or freed. So the ledger keeps a
reserve for the samples admitted meanwhile, and no path runs from one end of the core to the other.
"""


class Core(wiring.Component):
    """Classifies a stream of samples exactly as `model.evaluate` does.

    Ports
    -----
    i : stream of `codes` (`folding.lanes` of them) and `last`
        A sample is `beats` beats. A short or long one gives one result with `framing_error`.
    o : stream of `index`, `saturated` and `framing_error`
        One beat a sample. Either stream may stall at any time.
    scores : `Flow`
        Each sample's scores as they are computed, ahead of its result. It cannot be stalled.
    load, loaded
        Only where a table is in RAM: see `Loader`. Until `loaded`, the rest of the core is held in
        reset, so a load drops the samples in flight.

    The core takes a sample every `cycles_per_sample` clocks. A result can be taken `latency`
    clocks after its sample's last beat. With `reloadable`, every parameter is in RAM. `ram` may
    supply the RAM for any table, which then loads at run time too.
    """

    i: stream.Interface
    o: stream.Interface
    scores: Any
    load: Any
    loaded: Signal

    def __init__(
        self,
        model: IntegerModel,
        folding: Folding | None = None,
        *,
        reloadable: bool = False,
        ram: RamFactory | None = None,
    ) -> None:
        self.model, self.reloadable = model, reloadable
        folding = folding or plan(model, reloadable=reloadable)
        self.folding = folding = for_reloading(model, folding) if reloadable else folding
        self.beats = ceil(model.n_features / folding.lanes)
        self.cycles_per_sample = folding.cycles

        word = model.inputs.format
        formats = core_formats(model, reloadable=reloadable)
        network = lower(model, folding.lanes, formats, whole=folding.whole)
        self._store = store = Store(folding.fabric, reloadable=reloadable, ram=ram)
        self._stages = network.selection.stages(word, store)
        for step, tile in zip(network.steps, folding.tiles, strict=True):
            self._stages |= step.stages(tile, store)
            if step is network.scoring[-1]:
                *_, self._scorer = self._stages.values()
                self.score_format, self.score_lanes = network.formats["score"], tile.drain
        stages = sum(stage.latency for stage in self._stages.values())
        self.latency = Framer.latency + stages + Ledger.latency + Outlet.latency

        ports = {
            "i": In(sample_stream(word, folding.lanes)),
            "o": Out(result_stream(model.n_classes)),
            "scores": Out(Flow(self.score_format, self.score_lanes)),
        }
        super().__init__(ports | ({"load": In(LOAD), "loaded": Out(1)} if self.loads else {}))

    @property
    def loads(self) -> bool:
        """Whether the core has the `load` port, and needs its `image` before it answers."""
        return bool(self._store.write_ports)

    def image(self) -> bytes:
        """The bytes for the `load` port."""
        return image(port.table for port in self._store.write_ports)

    def image_for(self, model: IntegerModel) -> bytes:
        """The bytes that load another model of the same shape and formats."""
        require(self.reloadable, "only a reloadable core can take another model")
        return reload_image(self.model, self.folding, model)

    def elaborate(self, platform: Any) -> Module:
        pipeline = self._pipeline()
        if not self.loads:
            return pipeline
        m = Module()
        m.submodules.loader = loader = Loader(self._store.write_ports)
        m.submodules.pipeline = ResetInserter(~loader.loaded)(pipeline)
        wiring.connect(m, wiring.flipped(self.load), loader.i)
        m.d.comb += self.loaded.eq(loader.loaded)
        return m

    def _pipeline(self) -> Module:
        m = Module()
        model, cycles = self.model, self.cycles_per_sample
        m.submodules.framer = framer = Framer(
            model.inputs.format, self.folding.lanes, beats=self.beats, cycles=cycles
        )
        slots = ceil((self.latency - Outlet.latency + NEWS_CLOCKS) / cycles)
        style = (
            MemoryStyle.DISTRIBUTED if self.folding.fabric.distributed_ram else MemoryStyle.LOGIC
        )
        m.submodules.ledger = ledger = Ledger(
            model.n_classes, slots, reserve=NEWS_CLOCKS // cycles, style=style
        )
        m.submodules.outlet = outlet = Outlet(result_stream(model.n_classes))
        wiring.connect(m, wiring.flipped(self.i), framer.i)
        wiring.connect(m, ledger.o, outlet.i)
        wiring.connect(m, outlet.o, wiring.flipped(self.o))
        if self.loads:  # Its reset takes a clock to act.
            with m.If(~self.loaded):
                m.d.comb += self.i.ready.eq(0), self.o.valid.eq(0)
        m.d.comb += framer.room.eq(ledger.room)
        m.d.comb += ledger.framing_error.valid.eq(framer.o.valid & framer.o.last)
        m.d.comb += ledger.framing_error.data.eq(framer.malformed)

        flow = framer.o
        for name, stage in self._stages.items():
            m.submodules[name] = stage
            wiring.connect(m, flow, stage.i)
            flow = stage.o
            if isinstance(stage, Saturator):
                wiring.connect(m, stage.saturated, ledger.saturated)
        m.d.comb += ledger.index.valid.eq(flow.valid), ledger.index.data.eq(flow.data)

        # Tables are X in simulation until their first read, so the port holds its last scores.
        scores, held = self._scorer.o, Signal.like(self.scores.data.as_value(), reset_less=True)
        with m.If(scores.valid):
            m.d.sync += held.eq(scores.data)
        m.d.sync += (
            self.scores.valid.eq(scores.valid),
            self.scores.last.eq(scores.valid & scores.last),
        )
        m.d.comb += self.scores.data.eq(held)
        return m
