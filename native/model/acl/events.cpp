// ACL's events, and streams that wait for them.
#include <chrono>

#include "acl/acl.h"
#include "acl/graphs.h"
#include "hosts/pinned.h"
#include "simulation/call.h"
#include "simulation/cores/device.h"
#include "simulation/refusals.h"
#include "simulation/scheduler.h"

namespace shmemtest::model {
namespace {

struct Record {
    Stream* stream;
    uint64_t position;
    bool reached = false;
    bool awaited_by_stream = false;
    std::chrono::steady_clock::time_point time = {};
    Clock clock = {};
};

struct Event {
    std::shared_ptr<Record> last;
};

std::shared_ptr<Record>& last_record(aclrtEvent event) { return static_cast<Event*>(event)->last; }

}  // namespace
}  // namespace shmemtest::model

using namespace shmemtest::model;

aclError aclrtCreateEvent(aclrtEvent* event) {
    if (process.device < 0) return refused(ACL_ERROR_RT_CONTEXT_NULL);
    if (event == nullptr) return refused(ACL_ERROR_INVALID_PARAM);
    *event = new Event;
    return ACL_SUCCESS;
}

// Every event of the model can both order and time.
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }

aclError aclrtDestroyEvent(aclrtEvent event) {
    if (event == nullptr || process.slot < 0) return refused(ACL_ERROR_INVALID_PARAM);
    Locked locked;
    delete static_cast<Event*>(event);
    return ACL_SUCCESS;
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream handle) {
    if (process.device < 0) return refused(ACL_ERROR_RT_CONTEXT_NULL);
    HostCall call("aclrtRecordEvent");
    Stream* stream = find_stream(handle);
    if (event == nullptr || stream == nullptr) return refused(ACL_ERROR_INVALID_PARAM);
    if (const auto code = capture_record(event, handle)) return *code;
    const auto record = std::make_shared<Record>(Record{stream, stream->enqueued() + 1});
    last_record(event) = record;
    stream->enqueue([record](Clock& clock) {
        record->reached = true;
        record->time = std::chrono::steady_clock::now();
        record->clock = clock;
        if (record->awaited_by_stream) nudge_device(process.slot);
        return true;
    });
    return ACL_SUCCESS;
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream handle) {
    if (process.device < 0) return refused(ACL_ERROR_RT_CONTEXT_NULL);
    Locked locked;
    if (event == nullptr || find_stream(handle) == nullptr) return refused(ACL_ERROR_INVALID_PARAM);
    last_record(event) = nullptr;
    return ACL_SUCCESS;
}

aclError aclrtStreamWaitEvent(aclrtStream handle, aclrtEvent event) {
    if (process.device < 0) return refused(ACL_ERROR_RT_CONTEXT_NULL);
    HostCall call("aclrtStreamWaitEvent");
    Stream* stream = find_stream(handle);
    if (event == nullptr || stream == nullptr) return refused(ACL_ERROR_INVALID_PARAM);
    if (const auto code = capture_wait(call, handle, event)) return *code;
    if (const auto record = last_record(event)) {
        record->awaited_by_stream = true;
        stream->enqueue([record](Clock& clock) {
            clock.join(record->clock);
            return record->reached;
        });
    }
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
    if (event == nullptr || process.device < 0) return refused(ACL_ERROR_INVALID_PARAM);
    HostCall call("aclrtSynchronizeEvent");
    if (const aclError code = refuse_if_event_captured(call, event)) return code;
    if (const auto record = last_record(event)) {
        record->stream->await(record->position, call.site(), kForever);
        call.clock().acquire(kScalar, record->clock);
        review_pinned_uses(call.clock());
    }
    return ACL_SUCCESS;
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
    if (event == nullptr || status == nullptr || process.device < 0)
        return refused(ACL_ERROR_INVALID_PARAM);
    HostCall call("aclrtQueryEventStatus");
    if (const aclError code = refuse_if_event_captured(call, event)) return code;
    const auto record = last_record(event);
    if (record) call.clock().acquire(kScalar, record->clock);
    review_pinned_uses(call.clock());
    if (!record || record->reached) {
        *status = ACL_EVENT_RECORDED_STATUS_COMPLETE;
        end_host_polling();
    } else {
        *status = ACL_EVENT_RECORDED_STATUS_NOT_READY;
        show_host_polling({Awaited::kStream, "an event"}, call.site());
    }
    return ACL_SUCCESS;
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent start, aclrtEvent end) {
    if (ms == nullptr || start == nullptr || end == nullptr || process.slot < 0)
        return refused(ACL_ERROR_INVALID_PARAM);
    Locked locked;
    const auto& first = last_record(start);
    const auto& second = last_record(end);
    if (!first || !second || !first->reached || !second->reached)
        return refused(ACL_ERROR_RT_PARAM_INVALID);
    *ms = std::chrono::duration<float, std::milli>(second->time - first->time).count();
    return ACL_SUCCESS;
}
