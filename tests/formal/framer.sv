// Under any stalls, sample lengths and resets: every beat within a sample's length comes out once,
// unchanged and in its place; a short sample is padded and a long one cut, and both are flagged;
// samples are admitted only with room and at the agreed pace; and the input is never starved.

wire f_last = i__payload[WIDTH];
wire f_take = i__valid && i__ready;

reg [3:0] f_taken = 0;  // Beats taken of this sample, up to BEATS.
reg [3:0] f_out = 0;    // Beats put out of this sample.
reg [4:0] f_since = CYCLES, f_starved = 0;
reg f_was_kept = 0, f_was_last = 0, f_short = 0;
reg [1:0] f_had_room = 0;
reg [WIDTH-1:0] f_codes;

wire f_kept = f_take && f_taken < BEATS;
wire f_ends = o__valid && o__last;
wire f_owes_padding = f_short && !f_ends;
wire [3:0] f_next = !o__valid ? f_out : f_out == BEATS - 1 ? 0 : f_out + 1;

always @(posedge clk) begin
    if (f_take) f_taken <= f_last ? 0 : f_taken + f_kept;
    f_out <= f_next;
    f_short <= f_owes_padding || f_kept && f_last && f_taken != BEATS - 1;
    f_had_room <= {f_had_room, room};
    {f_was_kept, f_was_last, f_codes} <= {f_kept, f_last, i__payload[WIDTH-1:0]};
    f_since <= f_ends ? 1 : f_since + (f_since < CYCLES);
    f_starved <= room && !i__ready ? f_starved + 1 : 0;
    if (rst) {f_taken, f_out, f_short, f_was_kept, f_starved} <= 0;
    if (rst) f_since <= CYCLES;
end

always @* begin
    if (f_was_kept) not_lost_or_changed: assert (o__valid && o__data == f_codes);
    if (o__valid) not_repeated: assert (f_was_kept || f_short);
    if (f_kept) in_its_place: assert (!f_owes_padding && f_next == f_taken);
    if (o__valid) whole_samples: assert (o__last == (f_out == BEATS - 1));
    if (f_ends) flagged: assert (malformed == (f_short || !f_was_last));
    if (f_ends) paced: assert (f_had_room[1] && f_since >= CYCLES);
    never_starved: assert (f_starved <= BEATS + CYCLES + 1);
end

`ifdef INVARIANTS
always @* begin
    assert (f_taken <= BEATS && f_out < BEATS);
    assert (padding == f_owes_padding && discarding == (f_taken == BEATS));
    assert (padding ? f_taken == 0 && f_next != 0 : f_next == (discarding ? 0 : f_taken));
end
if (BEATS > 1) always @* assert (beat == f_next && beat_at_end == (beat == BEATS - 1));
if (CYCLES > BEATS && CYCLES > 2)
    always @* assert (rest <= (resting ? CYCLES - 2 : 0) && rest_at_end == (rest == CYCLES - 2));
`endif
