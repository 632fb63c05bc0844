#include "machine/settings.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "machine/machine.h"

namespace shmemtest::model {
namespace {

const char* text(const std::string& name) {
    const char* value = std::getenv(("SHMEMTEST_MODEL_" + name).c_str());
    if (value == nullptr) {
        std::fprintf(stderr,
                     "%s is built for the CPU model of shmemtest, which runs only where its "
                     "findings are heard.\nStart it, or the script that starts it, with: "
                     "shmemtest wrap -- COMMAND\n",
                     program_invocation_short_name);
        quit_at_once();
    }
    return value;
}

uint32_t number(const std::string& name) { return std::strtoul(text(name), nullptr, 10); }

}  // namespace

bool is_launched() { return std::getenv("SHMEMTEST_MODEL_MACHINE") != nullptr; }

Settings read_settings() {
    Settings loaded;
    loaded.machine_path = text("MACHINE");
    loaded.journal_path = text("JOURNAL");
    loaded.faults = text("FAULTS");
    loaded.checks = number("CHECKS");
    loaded.auto_sync = number("AUTO_SYNC");
    loaded.log_puts = number("LOG_PUTS");
    loaded.trace = number("TRACE");
    loaded.whole_program = number("WHOLE_PROGRAM");
    loaded.wrapped = number("WRAPPED");
    loaded.launched_ranks = number("LAUNCHED_RANKS");
    loaded.launched_as = number("LAUNCHED_AS");
    loaded.patience_ms = number("PATIENCE_MS");
    loaded.checker_bytes = uint64_t{number("CHECKER_KIB")} << 10;

    ChipFacts& facts = loaded.chip;
    facts.name = text("NAME");
    facts.soc = text("SOC");
    facts.npu_arch = number("NPU_ARCH");
    facts.cube_cores = number("CUBE_CORES");
    facts.vector_cores = number("VECTOR_CORES");
    facts.ub_bytes = number("UB_BYTES");
    facts.ub_scratch_bytes = number("UB_SCRATCH_BYTES");
    facts.bias_table_bytes = number("BIAS_TABLE_BYTES");
    facts.fixpipe_table_bytes = number("FIXPIPE_TABLE_BYTES");
    facts.l1_bytes = number("L1_BYTES");
    facts.l0a_bytes = number("L0A_BYTES");
    facts.l0b_bytes = number("L0B_BYTES");
    facts.l0c_bytes = number("L0C_BYTES");
    facts.buffers_per_pipe = number("BUFFERS_PER_PIPE");
    facts.max_pad_block_count = number("MAX_PAD_BLOCK_COUNT");
    facts.has_udma = number("HAS_UDMA");
    facts.vector_pipe_in_order = number("VECTOR_PIPE_IN_ORDER");
    facts.cross_core_wait_is_per_pipe = number("CROSS_CORE_WAIT_IS_PER_PIPE");
    return loaded;
}

}  // namespace shmemtest::model
