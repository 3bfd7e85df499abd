"""The pass is checked against the Verilog that went in, with yosys's model of the carry cell."""

import pytest
from board_designs import run_icarus

from fewbits.boards import measure, synthesize
from fewbits.boards.netlists import as_sources
from fewbits.verif.sources import Sources

SUMS = [
    "a + b",
    "a - b",
    "a + b + c",
    "c ? a + b : a - b",
    "a + 1'b1",
    "{a, 1'b0} + b - 2'd3",
    "-a",
    "(a + b) >> 2",
    "$signed(a) - $signed(b)",
    "a < b",
    "a >= b",
    "$signed(a) > $signed(b)",
]

BENCH = """
module bench;
  reg [{width}-1:0] a, b;
  reg c;
  top top(.a(a), .b(b), .c(c));
  integer n;
  initial for (n = 0; n < 2 << 2 * {width}; n = n + 1) begin
    {{a, b, c}} = n;
    #1 $displayb({outputs});
  end
endmodule
"""


@pytest.mark.parametrize("width", [5, 6])
def test_every_sum_is_as_before_on_every_input(width):
    # An operand of its own keeps each chain apart from the others.
    lines = [
        f"wire [{width}-1:0] a{n} = a ^ {width}'d{n}; assign y{n} = {text.replace('a', f'a{n}')};"
        for n, text in enumerate(SUMS)
    ]
    outputs = [f"y{n}" for n in range(len(SUMS))]
    design = (
        f"module top(input [{width}-1:0] a, b, input c, output [{width}:0] {', '.join(outputs)});"
        f"{' '.join(lines)} endmodule"
    )
    netlist = synthesize(design, "ulx3s-25f")
    cells = netlist.modules["top"]["cells"].values()
    assert sum(cell["connections"].get("CIN") == ["x"] for cell in cells) >= 9

    bench = BENCH.format(width=width, outputs=", ".join(f"top.{name}" for name in outputs))
    expected = run_icarus(Sources("top", {"top.v": design}), bench)
    assert run_icarus(as_sources(netlist), bench) == expected
    assert len(expected) == 2 << 2 * width


def test_an_adder_of_n_bits_takes_one_lut_more():
    design = """
    module top(input clk, input [8:0] a, b, input [11:0] c, d, output reg [8:0] x,
               output reg [11:0] y);
      always @(posedge clk) begin x <= a + b; y <= c - d; end
    endmodule
    """
    drivers_of_constants = 2
    assert measure(design, "ulx3s-25f").luts == 10 + 13 + drivers_of_constants
