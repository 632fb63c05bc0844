// Where the libraries above the simulation take part in its work. Each adds its functions in a
// MODEL_EXTENDS function, so the simulation names none of them.
#pragma once

#include <cstdint>
#include <memory>

namespace shmemtest::model {

class Core;
class CoreClock;
class Stream;
struct Launch;

template <class Result, class... Arguments>
class Extension {
public:
    using Function = Result (*)(Arguments...);

    void add(Function function) { first_ = new Entry{function, first_}; }
    void operator()(Arguments... arguments) const {
        for (const Entry* entry = first_; entry; entry = entry->next) entry->function(arguments...);
    }
    // Stops at the first function that returns true.
    bool any(Arguments... arguments) const {
        const Entry* entry = first_;
        while (entry && !entry->function(arguments...)) entry = entry->next;
        return entry != nullptr;
    }

private:
    struct Entry {
        Function function;
        const Entry* next;
    };
    // No constructor may run for this: libraries add to it while the model is being loaded.
    const Entry* first_ = nullptr;
};

namespace extension {

// A core has flushed its whole scalar cache, or has ended its kernel.
inline Extension<void, Core&> cache_flushed;
// Whether a kernel may load or store at this address, which lies in a library's own state.
inline Extension<bool, uint64_t, bool> is_library_state;

// Transfers that a library has started, and counts in Slot::pending_requests.
inline Extension<void> land_one_request;
inline Extension<void> land_all_requests;
inline Extension<void> report_abandoned_requests;

// Takes a launch, and returns true, to keep it from its stream.
inline Extension<bool, Stream*, std::unique_ptr<Launch>&> capture_launch;
// A host thread has waited for a stream.
inline Extension<void, const CoreClock&> stream_awaited;

}  // namespace extension
}  // namespace shmemtest::model

#define MODEL_EXTENDS __attribute__((constructor))
