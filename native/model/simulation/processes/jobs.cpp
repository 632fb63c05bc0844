#include "simulation/processes/jobs.h"

#include <algorithm>

#include "simulation/journal.h"
#include "simulation/status.h"

namespace shmemtest::model {
namespace {

bool is_live(const Slot& slot) {
    return slot.host != HostState::kAbsent && slot.host != HostState::kGone;
}

template <class Test>
Job* find_job(Test test) {
    for (int index = 0; index < simulation().slots_used; ++index) {
        const Slot& slot = simulation().slots[index];
        if (slot.job && test(slot)) return slot.job;
    }
    return nullptr;
}

Job* new_job(const std::string& meeting_point) {
    Job* made = new (arena().allocate(sizeof(Job))) Job;
    made->number = ++simulation().jobs_made;
    meeting_point.copy(made->meeting_point, sizeof made->meeting_point - 1);
    return made;
}

void leave_job(Slot& slot) {
    Job* old = std::exchange(slot.job, nullptr);
    if (old == nullptr || find_job([&](const Slot& other) { return other.job == old; })) return;
    old->~Job();
    arena().release(old, sizeof(Job));
}

}  // namespace

void enter_job(const std::string& meeting_point, int pe, int pe_count) {
    const std::string key = meeting_point.substr(0, sizeof Job::meeting_point - 1);
    // The ranks that the launcher starts are meant as one job, so there a difference is a finding.
    Job* found = find_job([&](const Slot& slot) {
        return !settings().wrapped ||
               (is_live(slot) && slot.job->init.generation == 0 && key == slot.job->meeting_point);
    });
    if (found == nullptr || found != own_slot().job) {
        leave_job(own_slot());
        process.job = own_slot().job = found ? found : new_job(key);
    }
    if (settings().wrapped) {
        journal(format(R"({"type":"joining","job":%lu,"rank":%d,"ranks":%d,"at":%s})", job().number,
                       pe, pe_count, quoted(key).c_str()));
    }
}

bool may_gain_ranks() {
    return settings().launched_ranks == 0 && find_job([](const Slot& slot) {
               return is_live(slot) && slot.job->init.arrived_pes.any();
           });
}

void reclaim_slots() {
    for (int index = 0; index < simulation().slots_used; ++index) {
        Slot& slot = simulation().slots[index];
        const auto is_peer = [&](const Slot& other) {
            return is_live(other) && other.job == slot.job;
        };
        if (slot.host != HostState::kGone || find_job(is_peer)) continue;
        leave_job(slot);
        slot.~Slot();
        new (&slot) Slot;
        release_shared_pages(layout::heap_of(index), layout::kHeapSpan);
        constexpr uint64_t kStatuses = layout::kStatusesPerSlot * layout::kStatusBytes;
        release_shared_pages(layout::kStatusTable + index * kStatuses, kStatuses);
    }
}

}  // namespace shmemtest::model
