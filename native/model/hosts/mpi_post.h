// The clocks that travel with MPI's messages. They go through the simulation's memory, and find
// their way by counting: MPI keeps the order of the collectives of one communicator, and of the
// messages with one sender, receiver and tag.
#pragma once

#include <functional>

#include "hosts/mpi_library.h"
#include "simulation/scheduler.h"

namespace shmemtest::model {

struct MpiPost {
    // A communicator, a sender, a receiver and a tag.
    using Channel = std::tuple<uint64_t, int, int, int>;

    struct Gathering {
        SharedMap<int, Clock> by_member;
        Clock all;
        SharedVector<int> waiting_slots;
        int departed = 0;
    };

    SharedMap<std::pair<Channel, uint64_t>, Clock> messages;
    SharedMap<std::pair<uint64_t, uint64_t>, Gathering> collectives;
    // What each member of a communicator knew when it last began to receive.
    SharedMap<std::pair<uint64_t, int>, Clock> receivers;
};

namespace mpi {

// Null until this rank has joined its job, before which it shares no memory with another.
// Needs the lock.
MpiPost* post();
inline bool has_joined() { return process.pe >= 0; }

// What to do once a request has completed, given its status.
using Completion = std::function<void(Word status)>;
void on_completion(Word request_pointer, Completion completion);
// What to do whenever a persistent request is started.
void on_start(Word request_pointer, std::function<Completion()> start);

// For something that the members make together, such as a window. The same in each of them.
uint64_t id_of_new_object(const Communicator& communicator);
// Makes a call that no member leaves before all have entered it.
int meet_all(const Communicator& communicator, const std::function<int()>& original);

// For the length of a call that may wait for another rank, whose kernels must run meanwhile.
class MayBlock {
public:
    MayBlock();
    ~MayBlock();
    MayBlock(const MayBlock&) = delete;
};

// A status to read, even if the program wants none.
class Statuses {
public:
    Statuses(Word given, int count = 1);
    Word at(int index = 0) const { return first_ + index * abi()->status_bytes; }

private:
    std::vector<uint8_t> own_;
    Word first_;
};

}  // namespace mpi
}  // namespace shmemtest::model
