// ACL's lifecycle, contexts and streams.
#include <mutex>

#include "acl/acl.h"
#include "acl/graphs.h"
#include "hosts/imports.h"
#include "hosts/memory_faults.h"
#include "simulation/call.h"
#include "simulation/cores/device.h"
#include "simulation/memory/memory.h"
#include "simulation/refusals.h"
#include "simulation/scheduler.h"

namespace shmemtest::model {
namespace {

void synchronise_all(HostCall& call) {
    // Another thread may make a stream while this one waits.
    for (size_t index = 0; index < streams().size(); ++index) synchronise(call, streams()[index]);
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

// Programs call both of these more than once, and rightly ignore what they return then.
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

const char* aclrtGetSocName() { return chip().soc.c_str(); }

aclError aclrtGetDeviceCount(uint32_t* count) {
    if (count == nullptr) return refused(ACL_ERROR_INVALID_PARAM);
    *count = device_count();
    return ACL_SUCCESS;
}

aclError aclrtSetDevice(int32_t device) {
    if (device < 0 || device >= device_count())
        return refused(ACL_ERROR_RT_INVALID_DEVICEID, &process);
    note_success(&process);
    if (process.device >= 0 && process.device != device)
        give_up("the model gives each process one device", "start one process per device");
    replace_imports_of_new_modules();
    // Threads often take the device all at once.
    static std::mutex mutex;
    std::lock_guard guard(mutex);
    if (process.slot < 0) {
        attach(device);
        open_pool(Pool::kPrivate, layout::private_bytes_of(process.slot));
        catch_memory_faults();
        start_device();
    }
    process.device = device;
    return ACL_SUCCESS;
}

aclError aclrtGetDevice(int32_t* device) {
    if (device == nullptr) return refused(ACL_ERROR_INVALID_PARAM);
    *device = process.device;
    return process.device < 0 ? ACL_ERROR_RT_CONTEXT_NULL : ACL_SUCCESS;
}

aclError aclrtResetDevice(int32_t device) {
    if (process.device < 0 || device != process.device)
        return refused(ACL_ERROR_RT_INVALID_DEVICEID);
    HostCall call("aclrtResetDevice");
    check_shmem_is_finalised(call);
    synchronise_all(call);
    process.device = -1;
    return ACL_SUCCESS;
}

aclError aclrtResetDeviceForce(int32_t device) {
    if (process.device < 0 || device != process.device)
        return refused(ACL_ERROR_RT_INVALID_DEVICEID);
    process.device = -1;
    return ACL_SUCCESS;
}

// The launcher's watchdog is what bounds a kernel on the model.
aclError aclrtSetOpExecuteTimeOut(uint32_t) {
    return process.device < 0 ? ACL_ERROR_RT_CONTEXT_NULL : ACL_SUCCESS;
}

aclError aclrtSynchronizeDevice() {
    if (process.device < 0) return refused(ACL_ERROR_RT_CONTEXT_NULL);
    HostCall call("aclrtSynchronizeDevice");
    synchronise_all(call);
    return ACL_SUCCESS;
}

aclError aclrtGetRunMode(aclrtRunMode* mode) {
    if (mode == nullptr) return refused(ACL_ERROR_INVALID_PARAM);
    *mode = ACL_HOST;
    return ACL_SUCCESS;
}

// A process has one device, so all its contexts are one, and every thread has it.
aclError aclrtCreateContext(aclrtContext* context, int32_t device) {
    if (context == nullptr) return refused(ACL_ERROR_INVALID_PARAM);
    const aclError code = aclrtSetDevice(device);
    return code ? code : aclrtGetCurrentContext(context);
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
    if (context == nullptr) return refused(ACL_ERROR_INVALID_PARAM);
    *context = process.device < 0 ? nullptr : &process;
    return *context ? ACL_SUCCESS : ACL_ERROR_RT_CONTEXT_NULL;
}

aclError aclrtSetCurrentContext(aclrtContext context) {
    if (context != &process) return refused(ACL_ERROR_INVALID_PARAM);
    return process.device < 0 ? ACL_ERROR_RT_CONTEXT_NULL : ACL_SUCCESS;
}

aclError aclrtDestroyContext(aclrtContext context) {
    return context == &process ? aclrtSynchronizeDevice() : ACL_ERROR_INVALID_PARAM;
}

// Priorities and flags change only speed.
aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t, uint32_t) {
    return aclrtCreateStream(stream);
}

aclError aclrtStreamQuery(aclrtStream handle, aclrtStreamStatus* status) {
    if (process.device < 0) return refused(ACL_ERROR_RT_CONTEXT_NULL);
    HostCall call("aclrtStreamQuery");
    if (const aclError code = refuse_if_captured(call, handle)) return code;
    Stream* stream = find_stream(handle);
    if (stream == nullptr || status == nullptr) return refused(ACL_ERROR_INVALID_PARAM);
    *status = stream->is_idle() ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
    if (stream->is_idle()) {
        end_host_polling();
        synchronise(call, *stream);
    } else {
        show_host_polling({Awaited::kStream, "its stream"}, call.site());
    }
    return ACL_SUCCESS;
}

aclError aclrtCreateStream(aclrtStream* stream) {
    if (process.device < 0) return refused(ACL_ERROR_RT_CONTEXT_NULL);
    if (stream == nullptr) return refused(ACL_ERROR_INVALID_PARAM);
    HostCall call("aclrtCreateStream");
    *stream = &create_stream();
    return ACL_SUCCESS;
}

aclError aclrtDestroyStream(aclrtStream handle) {
    if (process.slot < 0) return refused(ACL_ERROR_RT_CONTEXT_NULL);
    HostCall call("aclrtDestroyStream");
    if (process.device < 0) {
        call.fail(rule::kTeardownOrder, "aclrtDestroyStream is called after aclrtResetDevice",
                  "destroy streams first");
        return ACL_ERROR_RT_CONTEXT_NULL;
    }
    if (const aclError code = refuse_if_captured(call, handle)) return code;
    Stream* stream = handle ? find_stream(handle) : nullptr;
    if (stream == nullptr) return refused(ACL_ERROR_INVALID_PARAM);
    synchronise(call, *stream, kForever);
    stream->in_use = false;
    stream->destroyed = call.clock().issue(kScalar);
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream handle, int32_t timeout_ms) {
    if (process.device < 0) return refused(ACL_ERROR_RT_CONTEXT_NULL);
    HostCall call("aclrtSynchronizeStream");
    if (const aclError code = refuse_if_captured(call, handle)) return code;
    Stream* stream = find_stream(handle);
    if (stream == nullptr) return refused(ACL_ERROR_RT_PARAM_INVALID, nullptr, call.name);
    return synchronise(call, *stream, timeout_ms)
               ? ACL_SUCCESS
               : refused(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, stream);
}

aclError aclrtSynchronizeStream(aclrtStream handle) {
    return aclrtSynchronizeStreamWithTimeout(handle, kForever);
}
