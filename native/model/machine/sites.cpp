#include "machine/sites.h"

#include <execinfo.h>
#include <link.h>

#include <filesystem>
#include <list>
#include <mutex>
#include <unordered_set>

#include "machine/journal.h"
#include "machine/layout.h"

namespace shmemtest::model {
namespace {

constexpr int kMaxFrames = 12;

struct Stack {
    void push(uint64_t return_address) {
        // One byte back is inside the call, and so on the call's line.
        if (depth < kMaxFrames) offsets[depth++] = return_address - 1 - module.bias;
    }

    const Module& module;
    uint64_t offsets[kMaxFrames] = {};
    int depth = 0;
};

SiteId name_site(const char* call, const Stack& stack) {
    thread_local auto& announced = *new std::unordered_set<SiteId>;
    SiteId site = stack.module.path_hash;
    for (int frame = 0; frame < stack.depth; ++frame) {
        site = (site ^ stack.offsets[frame]) * 0x9e3779b97f4a7c15;
        site ^= site >> 29;
    }
    if (announced.insert(site).second) {
        std::string offsets;
        for (int frame = 0; frame < stack.depth; ++frame) {
            offsets += (frame ? "," : "") + std::to_string(stack.offsets[frame]);
        }
        journal(format(R"({"type":"site","site":%lu,"call":"%s","module":%s,"offsets":[%s]})", site,
                       call, quoted(stack.module.path).c_str(), offsets.c_str()));
        flush_journal();
    }
    return site;
}

struct ModuleSearch {
    uint64_t address;
    Module found;
};

int try_module(dl_phdr_info* info, size_t, void* context) {
    auto& [address, module] = *static_cast<ModuleSearch*>(context);
    module = {info->dlpi_name, 0, info->dlpi_addr, UINT64_MAX, 0};
    for (int index = 0; index < info->dlpi_phnum; ++index) {
        const auto& segment = info->dlpi_phdr[index];
        if (segment.p_type != PT_LOAD) continue;
        module.begin = std::min<uint64_t>(module.begin, module.bias + segment.p_vaddr);
        module.end =
            std::max<uint64_t>(module.end, module.bias + segment.p_vaddr + segment.p_memsz);
    }
    return module.holds(address);
}

}  // namespace

const Module* module_of(uint64_t address) {
    static auto& known = *new std::list<Module>;
    static std::recursive_mutex mutex;
    std::lock_guard guard(mutex);
    for (const Module& module : known) {
        if (module.holds(address)) return &module;
    }
    ModuleSearch search{address, {}};
    if (!dl_iterate_phdr(try_module, &search)) return nullptr;
    Module& module = known.emplace_back(search.found);
    if (module.path.empty()) module.path = std::filesystem::read_symlink("/proc/self/exe");
    module.path_hash = std::hash<std::string>{}(module.path);
    return &module;
}

SiteId kernel_site(const char* call, const Module& module, uint64_t stack_begin,
                   uint64_t stack_end) {
    struct Frame {
        uint64_t caller_frame;
        uint64_t return_address;
    };
    Stack stack{module};
    for (uint64_t at = address_of(__builtin_frame_address(0));
         at >= stack_begin && at + sizeof(Frame) <= stack_end;) {
        const Frame& frame = *pointer_to<Frame>(at);
        if (module.holds(frame.return_address)) stack.push(frame.return_address);
        if (frame.caller_frame <= at) break;
        at = frame.caller_frame;
    }
    return name_site(call, stack);
}

SiteId unwound_site(const char* call, const Module* module, uint64_t faulting_pc) {
    static const Module* const model = module_of(reinterpret_cast<uint64_t>(&name_site));
    void* frames[2 * kMaxFrames];
    const int depth = backtrace(frames, std::size(frames));
    for (int index = 0; index < depth && module == nullptr; ++index) {
        if (!model->holds(address_of(frames[index]))) module = module_of(address_of(frames[index]));
    }
    if (module == nullptr) return 0;
    Stack stack{*module};
    for (int index = 0; index < depth; ++index) {
        const uint64_t address = address_of(frames[index]);
        if (module->holds(address)) stack.push(address == faulting_pc ? address + 1 : address);
    }
    return name_site(call, stack);
}

}  // namespace shmemtest::model
