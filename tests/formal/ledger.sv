// Under any stalls and resets, the ledger is a queue of SLOTS results: each is offered as soon as
// its index is known, is held unchanged until it is taken, and is taken once and in order.

wire f_taken = o__valid && o__ready;

// For each field, a plain queue whose head is entry 0.
`define QUEUE(WIDTH, count, queue, valid, data) \
    reg [3:0] count = 0; \
    reg [WIDTH*SLOTS-1:0] queue; \
    always @(posedge clk) begin \
        count <= rst ? 0 : count + valid - f_taken; \
        if (f_taken) queue <= queue >> WIDTH; \
        if (valid) queue[WIDTH*(count-f_taken) +: WIDTH] <= data; \
    end

`QUEUE(2, f_indices, f_index, index__valid, index__data)
`QUEUE(1, f_saturations, f_saturated, saturated__valid, saturated__data)
`QUEUE(1, f_errors, f_error, framing_error__valid, framing_error__data)

reg f_had_space = 1;
always @(posedge clk) f_had_space <= rst || SLOTS - f_errors > RESERVE;

always @* begin
    if (framing_error__valid) assume (f_errors < SLOTS);
    if (saturated__valid) assume (f_saturations < f_errors);
    if (index__valid) assume (f_indices < f_saturations + saturated__valid);
    if (index__valid) assume (f_indices < f_errors);

    not_lost_or_repeated: assert (o__valid == (f_indices != 0));
    if (o__valid) not_changed: assert (o__payload == {f_error[0], f_saturated[0], f_index[1:0]});
    room_is_true: assert (room == f_had_space);
end

`ifdef INVARIANTS
`define MIRRORS(WIDTH, count, queue, newest, ring) \
    always @* assert (f_indices <= count && count <= f_errors); \
    always @* assert (newest == (oldest + count) % (2 * SLOTS)); \
    for (genvar n = 0; n < SLOTS; n++) \
        always @* if (n < count) assert (ring[(oldest + n) % SLOTS] == queue[WIDTH*n +: WIDTH]);

`MIRRORS(2, f_indices, f_index, index_newest, index_ring)
`MIRRORS(1, f_saturations, f_saturated, saturated_newest, saturated_ring)
`MIRRORS(1, f_errors, f_error, framing_error_newest, framing_error_ring)
always @* assert (f_errors <= SLOTS);
always @* assert ($unsigned(spare) == (3 * SLOTS - RESERVE - 1 - f_errors) % (2 * SLOTS));
always @* assert (runner_up == (oldest + 1) % (2 * SLOTS));
`endif
