// Flags between the pipes of one core: one bit per source, destination and id.
#pragma once

#include <map>

#include "ascendc/sync.h"
#include "checker/core_clock.h"
#include "simulation/cores/core_part.h"

namespace shmemtest::model {

class Call;

constexpr int kEventIds = 8;

Pipe pipe_of(pipe_t named);

struct Edge {
    static Edge of(AscendC::HardEvent event);
    Edge reversed() const { return {to, from}; }
    int key() const { return from * kPipes + to; }
    std::string name() const { return std::string(pipe_name(from)) + "_" + pipe_name(to); }

    Pipe from;
    Pipe to;
};

struct Flag {
    // Set fires once the source pipe's earlier work is done, and blocks nothing.
    void set(Call& call, bool by_pipe = false);
    // Wait holds up only the destination pipe, then clears the bit.
    void wait(Call& call);

    void fire(Call& call, Edge edge, bool by_pipe);

    Edge edge = {};
    int id = 0;
    bool is_set = false;
    bool set_by_pipe = false;  // By a TPipe or a queue, and not by the kernel's own SetFlag.
    SiteId site = 0;
    uint64_t arrow = 0;
    PipeClock clock = {};
    Edge set_along = {};  // A buffer's own flag serves both ways.
};

class PipeFlags : public CorePart {
public:
    Flag& flag(Edge edge, int id);
    // Reports what is still set when the kernel returns.
    void on_return(Core& core) override;

private:
    std::map<int, Flag> flags_;
};

// A set and its wait, and PipeBarrier<PIPE_ALL>, as steps of another call.
void order_pipes(Call& call, Edge edge, uint32_t id);
void drain_all_pipes(Core& core);

}  // namespace shmemtest::model
