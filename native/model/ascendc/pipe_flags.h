// Flags between the pipes of one core: one bit per source, destination and id.
#pragma once

#include <map>

#include "ascendc/sync.h"
#include "checker/core_clock.h"
#include "checker/finding.h"

namespace shmemtest::model {

class Call;
class Core;

constexpr int kEventIds = 8;

Lane lane_of(pipe_t pipe);

struct Edge {
    static Edge of(AscendC::HardEvent event);
    Edge reversed() const { return {to, from}; }
    int key() const { return from * kLanes + to; }
    std::string name() const { return std::string(lane_name(from)) + "_" + lane_name(to); }

    Lane from;
    Lane to;
};

struct Flag {
    // Set fires once the source pipe's earlier work is done, and blocks nothing.
    void set(Call& call, bool by_pipe = false);
    // Wait holds up only the destination pipe, then clears the bit.
    void wait(Call& call);

    Edge edge = {};
    int id = 0;
    bool is_set = false;
    bool set_by_pipe = false;  // By a TPipe or a queue, and not by the kernel's own SetFlag.
    SiteId site = 0;
    uint64_t arrow = 0;
    PipeClock clock = {};
};

class PipeFlags {
public:
    Flag& flag(Edge edge, int id);
    // Reports what is still set when the kernel returns.
    void finish(Core& core);

private:
    std::map<int, Flag> flags_;
};

// A set and its wait, and PipeBarrier<PIPE_ALL>, as steps of another call.
void order_pipes(Call& call, Edge edge, uint32_t id);
void drain_all_pipes(Core& core);

}  // namespace shmemtest::model
