// What the launcher tells the model through the environment. Chip facts come from its chip table.
#pragma once

#include <cstdint>
#include <string>

namespace shmemtest::model {

struct ChipFacts {
    std::string name;
    std::string soc;
    uint32_t npu_arch;
    uint32_t cube_cores;
    uint32_t vector_cores;
    uint32_t ub_bytes;
    uint32_t ub_scratch_bytes;
    uint32_t bias_table_bytes;
    uint32_t fixpipe_table_bytes;
    uint32_t l1_bytes;
    uint32_t l0a_bytes;
    uint32_t l0b_bytes;
    uint32_t l0c_bytes;
    uint32_t buffers_per_pipe;
    uint32_t max_pad_block_count;
    bool has_udma;
    bool vector_pipe_in_order;
    bool cross_core_wait_is_per_pipe;

    bool is_950() const { return npu_arch == 3510; }
};

struct Settings {
    std::string simulation_path;
    std::string journal_path;
    std::string faults;
    ChipFacts chip;
    bool checks;
    bool auto_sync;
    bool zero_heap;
    bool log_puts;
    bool trace;
    // The host code is the user's, and may end at any time, so the launcher follows its launches.
    bool whole_program;
    // The launcher runs a command, whose processes may make any number of jobs.
    bool wrapped;
    // Of a wrapped command: its output pipe, and the socket that takes a process's own.
    uint64_t output_inode;
    std::string output_socket;
    // Processes that the launcher starts as ranks; 0 if the program forks its own.
    int launched_ranks;
    int launched_as;
    // How long kernels are held back for a host that is busy outside the model.
    int64_t patience_ms;
    uint64_t checker_bytes;
};

// Whether shmemtest started this process, or one of its ancestors. If not, nothing may run.
bool is_launched();
Settings read_settings();

inline const Settings& settings() {
    // Never destroyed: the device thread outlives static destructors.
    static const Settings& loaded = *new Settings(read_settings());
    return loaded;
}

inline const ChipFacts& chip() { return settings().chip; }
inline bool checking() { return settings().checks; }

}  // namespace shmemtest::model
