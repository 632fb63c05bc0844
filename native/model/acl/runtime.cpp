// ACL's lifecycle, streams and events.
#include <chrono>

#include "acl/acl.h"
#include "machine/call.h"
#include "machine/device.h"
#include "machine/memory.h"
#include "machine/scheduler.h"

namespace shmemtest::model {
namespace {

struct Event {
    struct Record {
        Stream* stream;
        uint64_t position;
        bool reached = false;
        std::chrono::steady_clock::time_point time = {};
        Clock clock = {};
    };
    std::shared_ptr<Record> last;
};

aclError synchronise(HostCall& call, Stream& stream, int64_t timeout_ms) {
    if (!stream.await(stream.enqueued(), call.site(), timeout_ms))
        return ACL_ERROR_RT_STREAM_SYNC_TIMEOUT;
    call.clock().acquire(kScalar, stream.clock());
    trace(call, kScalar);
    return ACL_SUCCESS;
}

void synchronise_all(HostCall& call) {
    for (Stream& stream : streams()) synchronise(call, stream, kForever);
}

void check_shmem_is_finalised(HostCall& call) {
    if (process.pe < 0) return;
    call.fail(rule::kTeardownOrder,
              format("%s is called while SHMEM is still initialised", call.name),
              "call aclshmem_free, aclshmem_finalize, aclrtDestroyStream, aclrtResetDevice and "
              "aclFinalize, in that order");
}

}  // namespace
}  // namespace shmemtest::model

using namespace shmemtest::model;

aclError aclInit(const char*) {
    return std::exchange(process.acl_ready, true) ? ACL_ERROR_REPEAT_INITIALIZE : ACL_SUCCESS;
}

aclError aclFinalize() {
    if (process.slot >= 0) {
        HostCall call("aclFinalize");
        check_shmem_is_finalised(call);
    }
    return std::exchange(process.acl_ready, false) ? ACL_SUCCESS : ACL_ERROR_REPEAT_FINALIZE;
}

// The model explains its failures as findings.
const char* aclGetRecentErrMsg() { return nullptr; }

const char* aclrtGetSocName() { return chip().is_950() ? "Ascend950" : "Ascend910B"; }

aclError aclrtGetDeviceCount(uint32_t* count) {
    if (count == nullptr) return ACL_ERROR_INVALID_PARAM;
    *count = layout::kSlots;
    return ACL_SUCCESS;
}

aclError aclrtSetDevice(int32_t device) {
    if (device < 0 || device >= layout::kSlots) return ACL_ERROR_RT_INVALID_DEVICEID;
    if (process.device >= 0 && process.device != device)
        give_up("the model gives each process one device", "start one process per device");
    if (process.slot < 0) {
        attach(device);
        open_pool(Pool::kPrivate, layout::kHeapSpan);
        start_device();
    }
    process.device = device;
    return ACL_SUCCESS;
}

aclError aclrtGetDevice(int32_t* device) {
    if (device == nullptr) return ACL_ERROR_INVALID_PARAM;
    *device = process.device;
    return process.device < 0 ? ACL_ERROR_RT_CONTEXT_NULL : ACL_SUCCESS;
}

aclError aclrtResetDevice(int32_t device) {
    if (process.device < 0 || device != process.device) return ACL_ERROR_RT_INVALID_DEVICEID;
    HostCall call("aclrtResetDevice");
    check_shmem_is_finalised(call);
    synchronise_all(call);
    process.device = -1;
    return ACL_SUCCESS;
}

aclError aclrtResetDeviceForce(int32_t device) {
    if (process.device < 0 || device != process.device) return ACL_ERROR_RT_INVALID_DEVICEID;
    process.device = -1;
    return ACL_SUCCESS;
}

// The launcher's watchdog is what bounds a kernel on the model.
aclError aclrtSetOpExecuteTimeOut(uint32_t) {
    return process.device < 0 ? ACL_ERROR_RT_CONTEXT_NULL : ACL_SUCCESS;
}

aclError aclrtSynchronizeDevice() {
    if (process.device < 0) return ACL_ERROR_RT_CONTEXT_NULL;
    HostCall call("aclrtSynchronizeDevice");
    synchronise_all(call);
    return ACL_SUCCESS;
}

aclError aclrtCreateStream(aclrtStream* stream) {
    if (process.device < 0) return ACL_ERROR_RT_CONTEXT_NULL;
    if (stream == nullptr) return ACL_ERROR_INVALID_PARAM;
    HostCall call("aclrtCreateStream");
    *stream = &create_stream();
    return ACL_SUCCESS;
}

aclError aclrtDestroyStream(aclrtStream handle) {
    if (process.slot < 0) return ACL_ERROR_RT_CONTEXT_NULL;
    HostCall call("aclrtDestroyStream");
    if (process.device < 0) {
        call.fail(rule::kTeardownOrder, "aclrtDestroyStream is called after aclrtResetDevice",
                  "destroy streams first");
        return ACL_ERROR_RT_CONTEXT_NULL;
    }
    Stream* stream = handle ? find_stream(handle) : nullptr;
    if (stream == nullptr) return ACL_ERROR_INVALID_PARAM;
    synchronise(call, *stream, kForever);
    stream->in_use = false;
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream handle, int32_t timeout_ms) {
    if (process.device < 0) return ACL_ERROR_RT_CONTEXT_NULL;
    HostCall call("aclrtSynchronizeStream");
    Stream* stream = find_stream(handle);
    return stream ? synchronise(call, *stream, timeout_ms) : ACL_ERROR_RT_PARAM_INVALID;
}

aclError aclrtSynchronizeStream(aclrtStream handle) {
    return aclrtSynchronizeStreamWithTimeout(handle, kForever);
}

aclError aclrtCreateEvent(aclrtEvent* event) {
    if (process.device < 0) return ACL_ERROR_RT_CONTEXT_NULL;
    if (event == nullptr) return ACL_ERROR_INVALID_PARAM;
    *event = new Event;
    return ACL_SUCCESS;
}

aclError aclrtDestroyEvent(aclrtEvent event) {
    if (event == nullptr || process.slot < 0) return ACL_ERROR_INVALID_PARAM;
    Locked locked;
    delete static_cast<Event*>(event);
    return ACL_SUCCESS;
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream handle) {
    if (process.device < 0) return ACL_ERROR_RT_CONTEXT_NULL;
    HostCall call("aclrtRecordEvent");
    Stream* stream = find_stream(handle);
    if (event == nullptr || stream == nullptr) return ACL_ERROR_INVALID_PARAM;
    const auto record =
        std::make_shared<Event::Record>(Event::Record{stream, stream->enqueued() + 1});
    static_cast<Event*>(event)->last = record;
    stream->enqueue([record](const Clock& clock) {
        record->reached = true;
        record->time = std::chrono::steady_clock::now();
        record->clock = clock;
    });
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
    if (event == nullptr || process.device < 0) return ACL_ERROR_INVALID_PARAM;
    HostCall call("aclrtSynchronizeEvent");
    if (const auto record = static_cast<Event*>(event)->last) {
        record->stream->await(record->position, call.site(), kForever);
        call.clock().acquire(kScalar, record->clock);
    }
    return ACL_SUCCESS;
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent start, aclrtEvent end) {
    if (ms == nullptr || start == nullptr || end == nullptr || process.slot < 0)
        return ACL_ERROR_INVALID_PARAM;
    Locked locked;
    const auto& first = static_cast<Event*>(start)->last;
    const auto& second = static_cast<Event*>(end)->last;
    if (!first || !second || !first->reached || !second->reached) return ACL_ERROR_RT_PARAM_INVALID;
    *ms = std::chrono::duration<float, std::milli>(second->time - first->time).count();
    return ACL_SUCCESS;
}
