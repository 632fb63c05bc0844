// Asks what a reader would have done if some bytes had not arrived. The answer comes from a copy of
// the process, in which that reader runs on alone, so the real run is not disturbed.
#pragma once

#include <bitset>
#include <functional>
#include <optional>
#include <set>

#include "checker/races.h"

namespace shmemtest::model {

// Bytes that the reader is given in place of the true ones.
struct Patch {
    uint64_t begin;
    std::vector<uint8_t> bytes;
    // The patch goes once the reader learns of this write in some other way.
    Stamp write = {};
    uint64_t view = 0;
    Clock granted = {};
    Clock forgone = {};
    PastWait::Word word = {};
};

struct Trial {
    enum class Aim : uint8_t {
        kScreen,   // Only whether the reader comes straight back.
        kCompare,  // Until it is stuck or has gone on.
        kOutlast,  // Until it gives up, however alike its tries.
    };

    Aim aim;
    std::vector<Patch> patches = {};
    // Whether the patches are true old values, so that races which follow from them are real.
    bool reports = false;
    // Whether the bytes arrive if the reader, having given up, comes to another wait for them.
    bool serves_later_waits = false;
    // Whether it goes straight through barriers, as if the other cores had come.
    bool passes_meetings = false;
};

// A pass is what the reader does from one read of the bytes to the next.
struct Outcome {
    bool is_stuck() const { return ending != Ending::kWentOn; }

    enum class Ending : uint8_t {
        kWentOn,
        kUnchanging,  // A pass left the reader just as it was.
        kRepeating,
        kStillComing,
    };

    Ending ending = Ending::kWentOn;
    uint64_t rereads = 0;
    uint64_t exact_rereads = 0;  // Of just the same bytes.
    uint64_t retries = 0;        // At the same site.
    uint64_t repeats = 0;        // Passes just like the one before.
    uint64_t meetings = 0;
    uint64_t path = 0;        // A digest of the others.
    std::bitset<4096> sites;  // Of the rereads, hashed.
    bool writes_in_last_pass = false;
};

// Thrown in the copy, to leave the code that asked the question.
struct InProbe {};

class Probe {
public:
    enum class Event : uint8_t { kRead, kLocalStore, kGlobalWrite, kOther };

    // Returns nothing where this machine cannot confine a copy of the reader.
    static std::optional<Outcome> run(Trial trial, uint64_t begin, uint64_t end,
                                      const Access& read);
    // Null in the real run.
    static Probe* current() { return current_; }

    // Every access passes through here.
    void see(Event event, uint64_t address, uint64_t bytes, const Access& access,
             const Observer& observer);
    void see_use(const Taint& taint);
    void see_retry(SiteId site) { retried_.insert(site); }
    bool has_retried(SiteId site) const { return retried_.count(site) > 0; }
    void see_change() { has_changed_ = true; }
    // The reader is to meet other cores. Returns whether it may go on without them.
    bool pass_meeting() {
        ++outcome_->meetings;
        spend(1);
        return trial_.passes_meetings;
    }
    void spend(uint64_t effort);
    [[noreturn]] void finish(Outcome::Ending ending = Outcome::Ending::kWentOn);

    const Patch* patch_at(uint64_t begin, uint64_t end) const;
    // Whether only the missing bytes would have ordered the write before the reader.
    bool depends_on_patches(Stamp write, uint64_t address) const;
    // Whether a race of a read is one for this probe to report.
    bool follows(const Race& race) const;

    const Outcome& outcome() const { return *outcome_; }
    SiteId site() const { return read_.site; }
    bool is_outlasting() const { return trial_.aim == Trial::Aim::kOutlast; }

    bool is_audible = false;

private:
    Probe(Trial trial, uint64_t begin, uint64_t end, const Access& read, Outcome* outcome);

    void lift(size_t index);
    void lift_patches(Event event, uint64_t address, uint64_t bytes, const Observer& observer);
    void end_pass(uint64_t address, uint64_t bytes, const Access& read);

    static inline Probe* current_ = nullptr;

    Trial trial_;
    std::vector<std::vector<uint8_t>> true_bytes_;
    uint64_t begin_;
    uint64_t end_;
    Access read_;
    Outcome* outcome_;

    std::set<SiteId> retried_;
    uint64_t pass_began_;
    uint64_t last_pass_began_;
    uint64_t pass_ = 0;
    uint64_t last_pass_ = 0;
    uint64_t alike_ = 0;
    uint64_t state_ = 0;
    uint64_t effort_ = 0;
    bool has_changed_ = false;
    bool has_written_ = false;
};

// While it lives, a finding about the write may be reported. A probe keeps all others to itself,
// since the real run will make them too.
class Audible {
public:
    Audible(const Access& write, uint64_t address);
    ~Audible();
    explicit operator bool() const { return !Probe::current() || Probe::current()->is_audible; }
};

// These are the simulation's to define.
// Runs `copy` in a copy of the process that can change nothing outside itself, except the outcome.
// `copy` must throw. Returns false if no such copy can be made.
bool run_confined(Outcome& outcome, const std::function<void(Outcome*)>& copy);
[[noreturn]] void leave_confinement();
// A digest of the running kernel's variables. 0 on a host.
uint64_t kernel_state();
// How long a counted wait is followed.
uint64_t most_tries();

}  // namespace shmemtest::model
