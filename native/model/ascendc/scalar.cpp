#include "ascendc/scalar.h"

#include <link.h>

#include <cstring>

#include "ascendc/cache.h"
#include "ascendc/pipe_turn.h"
#include "ascendc/queues.h"
#include "ascendc/vector_function.h"
#include "simulation/call.h"
#include "simulation/cores/launch.h"
#include "simulation/extensions.h"

namespace shmemtest::model {
namespace {

// Below this the access faults at once, and is reported as the crash that it is.
constexpr uint64_t kNullPageEnd = 1 << 16;

// Where a refused tensor access goes instead.
void* nowhere(uint64_t bytes) {
    static auto& scratch = *new std::vector<uint8_t>;
    scratch.assign(bytes, 0xff);
    return scratch.data();
}

// What the scalar unit sees of UB as it passes through a queued vector function. Zeros end loops.
void* not_there_yet(uint64_t bytes) { return std::memset(nowhere(bytes), 0, bytes); }

void record(Call& call, uint64_t address, uint64_t bytes, bool store, uint16_t traits) {
    const bool is_global = layout::is_global(address);
    // Not at a store: others would see it before the flush that is about to follow.
    if (!store) call.core().count_step(is_global ? address : 0, bytes);
    if (store && is_global) call.core().looping.note_write(address);
    Operation operation(call, store ? kScalarStore : kScalar, traits);
    store ? operation.write(address, bytes) : operation.read(address, bytes);
}

bool is_argument(const Core& core, uint64_t address) {
    const auto& arguments = core.launch().arguments;
    return address - address_of(arguments.data()) < arguments.size();
}

// Whether the bytes of a kernel's library are a variable, as opposed to a constant.
bool is_variable(const Module& module, uint64_t address) {
    using Range = std::pair<uint64_t, uint64_t>;
    static auto& writable = *new std::map<const Module*, Range>;
    const auto [entry, is_new] = writable.try_emplace(&module, Range{module.bias, 0});
    const auto find = [](dl_phdr_info* info, size_t, void* result) {
        auto& [begin, end] = *static_cast<Range*>(result);
        if (info->dlpi_addr != begin) return 0;
        for (const auto* segment = info->dlpi_phdr; segment != info->dlpi_phdr + info->dlpi_phnum;
             ++segment) {
            if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W)) continue;
            if (end == 0) begin = info->dlpi_addr + segment->p_vaddr;
            end = info->dlpi_addr + segment->p_vaddr + segment->p_memsz;
        }
        return 1;
    };
    if (is_new) dl_iterate_phdr(find, &entry->second);
    return address >= entry->second.first && address < entry->second.second;
}

}  // namespace

void* raw_element(Core& core, uint64_t address, uint64_t bytes, bool store) {
    const bool in_module = core.module().holds(address);
    if (in_module && checking() && is_variable(core.module(), address)) {
        Call call(store ? "store" : "load");
        record(call, address, bytes, store, 0);
        return pointer_to(address);
    }
    if (in_module || is_argument(core, address) || address < kNullPageEnd ||
        extension::is_library_state.any(address, store)) {
        core.count_step();
        return pointer_to(address);
    }
    if (core.owns(address) && depth_in_queued_function() > 0) return not_there_yet(bytes);
    Call call(store ? "store" : "load");
    const bool usable = core.owns(address)
                            ? check_local(call, raw_ub(address), bytes, 1) != 0
                            : call.check_global(address, bytes, store ? "writes" : "reads");
    if (!usable) return nowhere(bytes);
    if (!core.owns(address) || !access_in_vector_function(call, address, bytes, store))
        record(call, address, bytes, store, 0);
    return pointer_to(address);
}

void* local_element(const AscendC::TBuffAddr& tensor, uint64_t offset, uint32_t bytes, bool store) {
    if (depth_in_queued_function() > 0) return not_there_yet(bytes);
    Call call(store ? "SetValue" : "GetValue");
    AscendC::TBuffAddr element = tensor;
    element.bufferAddr += offset;
    const uint64_t address = call.core().is_vector() ? check_local(call, element, bytes, 1) : 0;
    if (address == 0) return nowhere(bytes);
    record(call, address, bytes, store, Access::kAutoSynced);
    return pointer_to(address);
}

void* global_element(const void* pointer, uint32_t bytes, bool store) {
    Call call(store ? "SetValue" : "GetValue");
    if (!call.check_global(address_of(pointer), bytes, store ? "writes" : "reads"))
        return nowhere(bytes);
    record(call, address_of(pointer), bytes, store, store ? 0 : Access::kAutoSynced);
    return pointer_to(address_of(pointer));
}

void* uncached_element(const void* pointer, uint32_t bytes, bool store) {
    Call call(store ? "WriteGmByPassDCache" : "ReadGmByPassDCache");
    if (!call.check_global(address_of(pointer), bytes, store ? "writes" : "reads"))
        return nowhere(bytes);
    record(call, address_of(pointer), bytes, store, Access::kUncached);
    return pointer_to(address_of(pointer));
}

void announce_uncached_store(const void* pointer) { announce_write(address_of(pointer)); }

void copy_unobserved(void* to, const void* from, uint32_t bytes) { std::memcpy(to, from, bytes); }

void flush_cache_line(const void* pointer) {
    Call call("DataCacheCleanAndInvalid");
    if (call.removed()) return;
    if (checking())
        call.core().cache.flush_line(address_of(pointer), ++simulation().order,
                                     observer(call.core(), kScalar));
    wake_watchers(address_of(pointer));
}

void flush_whole_cache() {
    Call call("DataCacheCleanAndInvalid");
    if (call.removed()) return;
    if (checking())
        call.core().cache.flush_all(++simulation().order, observer(call.core(), kScalar));
    extension::cache_flushed(call.core());
    announce_writes_anywhere();
}

}  // namespace shmemtest::model
