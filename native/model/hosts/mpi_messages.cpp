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
    const Message message = next_message({communicator->id, communicator->rank, to, tag}, true);
    if (!orders()) return {};
    Locked locked;
    post()->messages[message] = host_clock().release(kScalar);
    if (!synchronous) return {};
    return [receiver = std::pair(communicator->id, to)](Word) {
        if (!orders()) return;
        Locked locked;
        host_clock().acquire(kScalar, post()->receivers[receiver]);
    };
}

// Wildcards and the null process are negative in every MPI. The status then says what matched.
Completion begin_receive(Word handle, int from, int tag) {
    const auto communicator = find_communicator(handle);
    if (!communicator) return {};
    const auto [id, size, rank] = *communicator;
    std::optional<Message> expected;
    if (from >= 0 && tag >= 0) expected = next_message({id, from, rank, tag}, false);
    if (orders()) {
        Locked locked;
        post()->receivers[{id, rank}] = host_clock().release(kScalar);
    }
    return [expected, id = id, rank = rank](Word status) {
        const int* matched = pointer_to<int>(status + abi()->source_offset);
        if (matched[0] < 0) return;
        const Message message =
            expected ? *expected : next_message({id, matched[0], rank, matched[1]}, false);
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

int receive(MESSAGE) {
    return block(begin_receive(handle, peer, tag), last,
                 [&](Word status) { return ORIGINAL(Recv, status); });
}

int receive_later(MESSAGE) {
    const Completion completion = begin_receive(handle, peer, tag);
    return go_on(completion, last, ORIGINAL(Irecv, last));
}

int receive_often(MESSAGE) {
    return keep(last, ORIGINAL(Recv_init, last), [=] { return begin_receive(handle, peer, tag); });
}

int exchange(Word sent, Word sent_count, Word sent_type, int to, int sent_tag, Word buffer,
             Word count, Word type, int from, int tag, Word handle, Word given) {
    begin_send(handle, to, sent_tag, false);
    return block(begin_receive(handle, from, tag), given, [&](Word status) {
        return MODEL_MPI(Sendrecv, sent, sent_count, sent_type, to, sent_tag, buffer, count, type,
                         from, tag, handle, status);
    });
}

int exchange_in_place(Word buffer, Word count, Word type, int to, int sent_tag, int from, int tag,
                      Word handle, Word given) {
    begin_send(handle, to, sent_tag, false);
    return block(begin_receive(handle, from, tag), given, [&](Word status) {
        return MODEL_MPI(Sendrecv_replace, buffer, count, type, to, sent_tag, from, tag, handle,
                         status);
    });
}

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
    replace_import("MPI_Recv", receive);
    replace_import("MPI_Irecv", receive_later);
    replace_import("MPI_Recv_init", receive_often);
    replace_import("MPI_Sendrecv", exchange);
    replace_import("MPI_Sendrecv_replace", exchange_in_place);
    replace_import("MPI_Mprobe", match);
    replace_import("MPI_Probe", probe);
}

}  // namespace
}  // namespace shmemtest::model::mpi
