// MPI's sends and receives. A receive follows its send, and a synchronous send the start of its
// receive.
#include <map>
#include <mutex>

#include "hosts/mpi_post.h"
#include "simulation/processes/host_threads.h"

namespace shmemtest::model::mpi {
namespace {

using Channel = MpiPost::Channel;
using Message = std::pair<Channel, uint64_t>;

Message next_message(const Channel& channel, bool sending) {
    static std::mutex mutex;
    static auto& counts = *new std::map<std::pair<Channel, bool>, uint64_t>;
    std::lock_guard guard(mutex);
    return {channel, counts[{channel, sending}]++};
}

bool orders() { return has_joined() && checking(); }

Completion begin_send(Word handle, int to, int tag, bool synchronous) {
    const auto communicator = find_communicator(handle);
    if (!communicator || to < 0) return {};
    const Message message = next_message(
        {communicator->id, communicator->own_member(), communicator->member_of(to), tag}, true);
    if (!orders()) return {};
    Locked locked;
    post()->messages[message] = host_clock().release(kScalar);
    if (!synchronous) return {};
    return [receiver = std::pair(communicator->id, communicator->member_of(to))](Word) {
        if (!orders()) return;
        Locked locked;
        host_clock().acquire(kScalar, post()->receivers[receiver]);
    };
}

// Wildcards and the null process are negative in every MPI. The status then says what matched.
Completion begin_receive(Word handle, int from, int tag) {
    const auto communicator = find_communicator(handle);
    if (!communicator) return {};
    const uint64_t id = communicator->id;
    const int rank = communicator->own_member();
    std::optional<Message> expected;
    if (from >= 0 && tag >= 0)
        expected = next_message({id, communicator->member_of(from), rank, tag}, false);
    if (orders()) {
        Locked locked;
        post()->receivers[{id, rank}] = host_clock().release(kScalar);
    }
    return [expected, id, rank, members = *communicator](Word status) {
        const int* matched = pointer_to<int>(status + abi()->source_offset);
        if (matched[0] < 0) return;
        const Message message =
            expected ? *expected
                     : next_message({id, members.member_of(matched[0]), rank, matched[1]}, false);
        if (!orders()) return;
        Locked locked;
        if (const auto sent = post()->messages.extract(message))
            host_clock().acquire(kScalar, sent.mapped());
    };
}

template <class Original>
int block(const Completion& completion, Word given, Original original) {
    if (abi() == nullptr) return original(given);
    const Statuses status(given);
    const MayBlock blocked;
    const int result = original(status.at());
    if (result == 0 && completion) completion(status.at());
    return result;
}

int go_on(Completion completion, Word request, int result) {
    if (result == 0) on_completion(request, std::move(completion));
    return result;
}

template <class Begin>
int keep(Word request, int result, Begin begin) {
    if (result == 0 && abi()) on_start(request, begin);
    return result;
}

// The last argument is a status or a request.
#define MESSAGE Word buffer, Word count, Word type, int peer, int tag, Word handle, Word last
#define ORIGINAL(name, last) MODEL_MPI(name, buffer, count, type, peer, tag, handle, last)
#define SENDS(blocking, immediate, persistent, synchronous)                           \
    replace_import(                                                                   \
        "MPI_" #blocking, +[](MESSAGE) {                                              \
            return block(begin_send(handle, peer, tag, synchronous), last,            \
                         [&](Word) { return ORIGINAL(blocking, 0); });                \
        });                                                                           \
    replace_import(                                                                   \
        "MPI_" #immediate, +[](MESSAGE) {                                             \
            const Completion completion = begin_send(handle, peer, tag, synchronous); \
            return go_on(completion, last, ORIGINAL(immediate, last));                \
        });                                                                           \
    replace_import(                                                                   \
        "MPI_" #persistent, +[](MESSAGE) {                                            \
            return keep(last, ORIGINAL(persistent, last),                             \
                        [=] { return begin_send(handle, peer, tag, synchronous); });  \
        })

#define RECEIVES(blocking, immediate, persistent)                                  \
    replace_import(                                                                \
        "MPI_" #blocking, +[](MESSAGE) {                                           \
            return block(begin_receive(handle, peer, tag), last,                   \
                         [&](Word status) { return ORIGINAL(blocking, status); }); \
        });                                                                        \
    replace_import(                                                                \
        "MPI_" #immediate, +[](MESSAGE) {                                          \
            const Completion completion = begin_receive(handle, peer, tag);        \
            return go_on(completion, last, ORIGINAL(immediate, last));             \
        });                                                                        \
    replace_import(                                                                \
        "MPI_" #persistent, +[](MESSAGE) {                                         \
            return keep(last, ORIGINAL(persistent, last),                          \
                        [=] { return begin_receive(handle, peer, tag); });         \
        })

// The positions are those of the send's rank and tag, and of the receive's, which the communicator
// and the status follow.
int exchange(void* function, Arguments arguments, int send_at, int receive_at) {
    const Word handle = arguments[receive_at + 2];
    Word& status = arguments[receive_at + 3];
    begin_send(handle, arguments[send_at], arguments[send_at + 1], false);
    return block(begin_receive(handle, arguments[receive_at], arguments[receive_at + 1]), status,
                 [&](Word own) {
                     status = own;
                     return call_with(function, arguments);
                 });
}

#define EXCHANGES(name, send_at, receive_at)                                     \
    replace_import(                                                              \
        "MPI_" #name, +[](MODEL_MPI_WORDS) {                                     \
            static void* const function = find_symbol("PMPI_" #name);            \
            return exchange(function, MODEL_MPI_ARGUMENTS, send_at, receive_at); \
        })

// This takes the message for itself, so it counts as the receive.
int match(int from, int tag, Word handle, Word message, Word given) {
    return block(begin_receive(handle, from, tag), given, [&](Word status) {
        return MODEL_MPI(Mprobe, from, tag, handle, message, status);
    });
}

int probe(int from, int tag, Word handle, Word given) {
    return block({}, given,
                 [&](Word status) { return MODEL_MPI(Probe, from, tag, handle, status); });
}

MODEL_REPLACES_IMPORTS void replace_message_calls() {
    SENDS(Send, Isend, Send_init, false);
    SENDS(Bsend, Ibsend, Bsend_init, false);
    SENDS(Rsend, Irsend, Rsend_init, false);
    SENDS(Ssend, Issend, Ssend_init, true);
    RECEIVES(Recv, Irecv, Recv_init);
    EXCHANGES(Sendrecv, 3, 8);
    EXCHANGES(Sendrecv_replace, 3, 5);
    // With counts of 64 bits.
    SENDS(Send_c, Isend_c, Send_init_c, false);
    SENDS(Bsend_c, Ibsend_c, Bsend_init_c, false);
    SENDS(Rsend_c, Irsend_c, Rsend_init_c, false);
    SENDS(Ssend_c, Issend_c, Ssend_init_c, true);
    RECEIVES(Recv_c, Irecv_c, Recv_init_c);
    EXCHANGES(Sendrecv_c, 3, 8);
    EXCHANGES(Sendrecv_replace_c, 3, 5);
    replace_import("MPI_Mprobe", match);
    replace_import("MPI_Probe", probe);
}

}  // namespace
}  // namespace shmemtest::model::mpi
