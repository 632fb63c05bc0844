// Each call has one argument that the chip does not take.
#include "operands.h"

CUBE_KERNEL kernel(Buffers b) {
    const Nd2NzParams one_row(1, 1, 16, 0, b.fixed ? 65535 : 65536, 16, 1, 0);
    DataCopy(In(TPosition::B1, 65536), Global<half>(b.input), one_row);  // error: cube-limit
    LoadOperands(b);
    LoadData(In(TPosition::B2, b.fixed ? 65024 : 65536), L1(), Fractals(1));  // error: local-bounds
    Mmad(L0C(16384), b.fixed ? L0A() : L1(), L0B(), Product(64));             // error: wrong-memory
    Mmad(L0C(b.fixed ? 1024 : 512), L0A(), L0B(), Product(16));               // error: misaligned
    Mmad(L0C(32768), L0A(), L0B(), Product(64));
    Order<HardEvent::M_FIX>();
    FixpipeParamsV220 params = Result(64);
    if (b.fixed) params.quantPre = QuantMode_t::F322F16;
    Fixpipe(Global<half>(b.output), L0C(32768), params);  // error: unsupported-type
    Fixpipe(Global<float>(b.output + 49152 + 4 * !b.fixed), L0C(32768), Result(64));  // error: global-bounds
}

void Run(Rank& rank) { kernel<<<1, nullptr, rank.stream>>>(rank.buffers); }
