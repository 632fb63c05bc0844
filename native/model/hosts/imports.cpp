#include "hosts/imports.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "simulation/layout.h"

namespace shmemtest::model {
namespace {

#if defined(__aarch64__)
constexpr uint32_t kCallSlot = R_AARCH64_JUMP_SLOT, kAddressSlot = R_AARCH64_GLOB_DAT;
#else
constexpr uint32_t kCallSlot = R_X86_64_JUMP_SLOT, kAddressSlot = R_X86_64_GLOB_DAT;
#endif

std::unordered_map<std::string_view, void*>& replacements() {
    static auto& all = *new std::unordered_map<std::string_view, void*>;
    return all;
}

std::vector<dl_phdr_info> loaded_modules() {
    std::vector<dl_phdr_info> modules;
    dl_iterate_phdr(
        [](dl_phdr_info* module, size_t, void* found) {
            static_cast<std::vector<dl_phdr_info>*>(found)->push_back(*module);
            return 0;
        },
        &modules);
    return modules;
}

const ElfW(Phdr) * find_segment(const dl_phdr_info& module, uint32_t type, uint64_t holding = 0) {
    for (int index = 0; index < module.dlpi_phnum; ++index) {
        const auto& segment = module.dlpi_phdr[index];
        if (segment.p_type == type &&
            (holding == 0 || holding - module.dlpi_addr - segment.p_vaddr < segment.p_memsz))
            return &segment;
    }
    return nullptr;
}

void fill_slot(const dl_phdr_info& module, uint64_t slot, void* function) {
    if (*pointer_to<void*>(slot) == function) return;
    const uint64_t page_bytes = getpagesize();
    const uint64_t page = slot & -page_bytes;
    // The loader has sealed every page that ends within this segment.
    const bool sealed = find_segment(module, PT_GNU_RELRO, page + page_bytes - 1);
    if (sealed) mprotect(pointer_to(page), page_bytes, PROT_READ | PROT_WRITE);
    *pointer_to<void*>(slot) = function;
    if (sealed) mprotect(pointer_to(page), page_bytes, PROT_READ);
}

void rewrite(const dl_phdr_info& module) {
    const auto* dynamic = find_segment(module, PT_DYNAMIC);
    if (dynamic == nullptr) return;
    uint64_t entries[DT_NUM] = {};
    for (auto* entry = pointer_to<ElfW(Dyn)>(module.dlpi_addr + dynamic->p_vaddr);
         entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag < DT_NUM) entries[entry->d_tag] = entry->d_un.d_val;
    }
    // The loader adds the module's base to these, unless their segment is read-only.
    const uint64_t base = dynamic->p_flags & PF_W ? 0 : module.dlpi_addr;
    const auto* symbols = pointer_to<ElfW(Sym)>(base + entries[DT_SYMTAB]);
    const char* names = pointer_to<char>(base + entries[DT_STRTAB]);
    for (const auto& [table, size] : {std::pair(DT_JMPREL, DT_PLTRELSZ), {DT_RELA, DT_RELASZ}}) {
        const auto* first = pointer_to<ElfW(Rela)>(base + entries[table]);
        for (auto* use = first; use != first + entries[size] / sizeof *use; ++use) {
            const uint32_t type = ELF64_R_TYPE(use->r_info);
            if (type != kCallSlot && type != kAddressSlot) continue;
            const auto& symbol = symbols[ELF64_R_SYM(use->r_info)];
            const uint64_t slot = module.dlpi_addr + use->r_offset;
            // A weak import that is missing must stay null.
            if (symbol.st_shndx != SHN_UNDEF || *pointer_to<void*>(slot) == nullptr) continue;
            const auto found = replacements().find(names + symbol.st_name);
            if (found != replacements().end()) fill_slot(module, slot, found->second);
        }
    }
}

// The replacements allocate and unwind, so whatever does those must not come back to them.
bool is_left_alone(const dl_phdr_info& module) {
    static const uint64_t landmarks[] = {reinterpret_cast<uint64_t>(&rewrite),
                                         address_of(dlsym(RTLD_DEFAULT, "malloc")),
                                         address_of(dlsym(RTLD_DEFAULT, "_Unwind_Backtrace"))};
    // UCX, beneath most MPIs, hooks mmap and so runs inside malloc.
    if (std::strstr(module.dlpi_name, "/libucm")) return true;
    const bool is_program = module.dlpi_name[0] == 0;
    for (const uint64_t landmark : landmarks) {
        if (!is_program && landmark && find_segment(module, PT_LOAD, landmark)) return true;
    }
    return false;
}

__attribute__((constructor(201))) void rewrite_first_modules() { replace_imports_of_new_modules(); }

}  // namespace

void replace_import(const char* name, void* replacement) {
    static auto& names = *new std::deque<std::string>;
    replacements()[names.emplace_back(name)] = replacement;
}

void replace_imports_of_new_modules() {
    static std::atomic<uint64_t> loads_seen = 0;
    static std::atomic<bool> busy = false;
    const std::vector<dl_phdr_info> modules = loaded_modules();
    const uint64_t loads = modules.front().dlpi_adds;
    if (loads == loads_seen || busy.exchange(true)) return;
    // This waits for a thread that is still loading one of them.
    Dl_info unused;
    dladdr(&loads_seen, &unused);
    for (const dl_phdr_info& module : modules) {
        if (!is_left_alone(module)) rewrite(module);
    }
    loads_seen = loads;
    busy = false;
}

void* find_symbol(const char* name) {
    if (void* found = dlsym(RTLD_DEFAULT, name)) return found;
    for (const dl_phdr_info& module : loaded_modules()) {
        void* handle = dlopen(module.dlpi_name, RTLD_LAZY | RTLD_NOLOAD);
        if (handle == nullptr) continue;
        void* found = dlsym(handle, name);
        dlclose(handle);
        if (found) return found;
    }
    return nullptr;
}

}  // namespace shmemtest::model
