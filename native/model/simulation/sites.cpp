#include "simulation/sites.h"

#include <execinfo.h>
#include <fnmatch.h>
#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <unordered_set>
#include <utility>

#include "simulation/journal.h"
#include "simulation/settings.h"

namespace shmemtest::model {
namespace {

// Four times the compiler's limit on nested templates. Only a runaway recursion is cut short.
constexpr int kMaxFrames = 4096;
// Keeps a record within what a pipe writes in one piece.
constexpr int kFramesPerRecord = 64;
constexpr const char* kRunTimes[] = {
    "libc.so*", "libc-2*",     "libstdc++.so*", "libc++*",  "libgcc_s*", "libpthread*", "ld-*.so*",
    "libffi*",  "libpython3*", "_ctypes.*",     "python3*", "libasan*",  "libubsan*"};

// `walk` calls its argument with each frame's module and return address, innermost first.
template <typename Walk>
void announce(SiteId site, const char* call, Walk walk) {
    const Module* current = nullptr;
    std::string offsets;
    int part = 0;
    int frames = 0;
    const auto send = [&] {
        journal(format(R"({"type":"site","site":%lu,"call":"%s","part":%d,"module":)", site, call,
                       part++) +
                quoted(current ? current->path : "") + R"(,"offsets":[)" + offsets + "]}");
        offsets.clear();
        frames = 0;
    };
    walk([&](const Module& module, uint64_t return_address) {
        if (current && (current != &module || frames == kFramesPerRecord)) send();
        current = &module;
        // One byte back is inside the call, and so on the call's line.
        offsets += (frames++ ? "," : "") + std::to_string(return_address - 1 - module.bias);
    });
    send();
    flush_journal();
}

template <typename Walk>
SiteId name_site(const char* call, Walk walk) {
    // In front of the set, since every event asks.
    struct Announced {
        std::array<SiteId, 128> recent = {};
        std::unordered_set<SiteId> all;
    };
    thread_local auto& announced = *new Announced;
    SiteId site = 0;
    walk([&](const Module& module, uint64_t return_address) {
        site = (site ^ (module.path_hash + return_address - module.bias)) * 0x9e3779b97f4a7c15;
        site ^= site >> 29;
    });
    // A call straight from Python has no frames, and must not pass for another such call.
    if (site == 0) site = std::hash<std::string_view>{}(call);
    if (std::exchange(announced.recent[site % announced.recent.size()], site) != site &&
        announced.all.insert(site).second)
        announce(site, call, walk);
    return site;
}

struct ModuleSearch {
    uint64_t address;
    Module found;
};

int try_module(dl_phdr_info* info, size_t, void* context) {
    auto& [address, module] = *static_cast<ModuleSearch*>(context);
    module = {info->dlpi_name, 0, info->dlpi_addr, UINT64_MAX, 0, false};
    for (int index = 0; index < info->dlpi_phnum; ++index) {
        const auto& segment = info->dlpi_phdr[index];
        if (segment.p_type != PT_LOAD) continue;
        module.begin = std::min<uint64_t>(module.begin, module.bias + segment.p_vaddr);
        module.end =
            std::max<uint64_t>(module.end, module.bias + segment.p_vaddr + segment.p_memsz);
    }
    return module.holds(address);
}

// The loader's own name for a module may be empty, or start from a folder that has been left.
std::string mapped_file(uint64_t address) {
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        uint64_t begin = 0;
        uint64_t end = 0;
        if (std::sscanf(line.c_str(), "%lx-%lx", &begin, &end) == 2 && address >= begin &&
            address < end) {
            return line.substr(std::min(line.find('/'), line.size()));
        }
    }
    return "";
}

uint64_t modules_unloaded() {
    uint64_t count = 0;
    dl_iterate_phdr(
        [](dl_phdr_info* info, size_t, void* count) {
            *static_cast<uint64_t*>(count) = info->dlpi_subs;
            return 1;
        },
        &count);
    return count;
}

const Module* load_module(uint64_t address) {
    ModuleSearch search{address, {}};
    if (!dl_iterate_phdr(try_module, &search)) return nullptr;
    // Never freed: a core may still point to it.
    Module& module = *new Module(search.found);
    if (module.path.empty() || module.path[0] != '/') module.path = mapped_file(address);
    module.path_hash = std::hash<std::string>{}(module.path);
    const std::string name = std::filesystem::path(module.path).filename();
    const auto is_named = [&](const char* pattern) { return !fnmatch(pattern, name.c_str(), 0); };
    module.is_users = !name.empty() && !module.holds(reinterpret_cast<uint64_t>(&load_module)) &&
                      std::none_of(std::begin(kRunTimes), std::end(kRunTimes), is_named);
    return &module;
}

// The harness calls through ctypes, and the interpreter's many frames behind that name no line.
int unwind_up_to_harness(void** frames) {
    struct Stack {
        void** frames;
        int depth;
    } stack = {frames, 0};
    const auto push = [](_Unwind_Context* context, void* found) {
        auto& [frames, depth] = *static_cast<Stack*>(found);
        const uint64_t address = _Unwind_GetIP(context);
        const Module* module = address ? module_of(address) : nullptr;
        if (module && !module->is_users && module->path.find("/libffi") != std::string::npos)
            return _URC_END_OF_STACK;
        if (module) frames[depth++] = reinterpret_cast<void*>(address);
        return depth < kMaxFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(push, &stack);
    return stack.depth;
}

SiteId site_by_unwinding(const char* call, uint64_t faulting_pc) {
    void* frames[kMaxFrames];
    const bool is_plain_call_of_a_rank = !settings().whole_program && faulting_pc == 0;
    const int depth =
        is_plain_call_of_a_rank ? unwind_up_to_harness(frames) : backtrace(frames, kMaxFrames);
    return name_site(call, [&](auto visit) {
        const Module* module = nullptr;
        for (int index = 0; index < depth; ++index) {
            const uint64_t address = reinterpret_cast<uint64_t>(frames[index]);
            if (!module || !module->holds(address)) module = module_of(address);
            if (module && module->is_users) visit(*module, address + (address == faulting_pc));
        }
    });
}

}  // namespace

const Module* module_of(uint64_t address) {
    // Each thread's own, so that neither a crash nor a fork can find a lock taken.
    thread_local auto& known = *new std::vector<const Module*>;
    thread_local uint64_t unloaded = 0;
    // Another library may since have been loaded at a closed one's addresses.
    if (const uint64_t now = modules_unloaded(); std::exchange(unloaded, now) != now) known.clear();
    for (const Module* module : known) {
        if (module->holds(address)) return module;
    }
    const Module* module = load_module(address);
    if (module) known.push_back(module);
    return module;
}

SiteId kernel_site(const char* call, const Module& module, uint64_t stack_begin,
                   uint64_t stack_end) {
    struct Frame {
        uint64_t caller_frame;
        uint64_t return_address;
    };
    static const Module& model = *module_of(reinterpret_cast<uint64_t>(&load_module));
    const uint64_t innermost = reinterpret_cast<uint64_t>(__builtin_frame_address(0));
    return name_site(call, [&](auto visit) {
        for (uint64_t at = innermost; at >= stack_begin && at + sizeof(Frame) <= stack_end;) {
            const Frame& frame = *reinterpret_cast<const Frame*>(at);
            const bool is_last = frame.caller_frame <= at || frame.caller_frame >= stack_end;
            if (module.holds(frame.return_address)) {
                visit(module, frame.return_address);
            } else if (!is_last && !model.holds(frame.return_address)) {
                const Module* other = module_of(frame.return_address);
                if (other && other->is_users) visit(*other, frame.return_address);
            }
            if (is_last) break;
            at = frame.caller_frame;
        }
    });
}

SiteId unwound_site(const char* call) { return site_by_unwinding(call, 0); }

SiteId crash_site(uint64_t faulting_pc) { return site_by_unwinding("crash", faulting_pc); }

}  // namespace shmemtest::model
