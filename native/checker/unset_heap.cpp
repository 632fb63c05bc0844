#include "checker/unset_heap.h"

#include "checker/readers.h"

namespace shmemtest::model {

uint8_t unwritten_byte(uint64_t address) {
    const auto& unset = readers().unset_heaps;
    return !unset.empty() && unset.count(symmetric_allocation_site(address)) ? 0 : kPoisonByte;
}

void report_unwritten(Finding finding, uint64_t address, uint64_t bytes) {
    if (const SiteId allocation = symmetric_allocation_site(address)) {
        const std::array sites = {finding.places.front().site, finding.places.back().site};
        const auto& first = readers().unset_heaps.try_emplace(allocation, sites).first->second;
        if (first != sites) finding.behind = first;
        finding.fix += format(
            "\nthe symmetric allocation at %s is not zeroed; if the program counts on a zeroed "
            "heap, use aclshmem_calloc there, or run with --zero-heap to check the rest",
            at(allocation).c_str());
        poison_unwritten(shadow_of(address), address, bytes);
    }
    report(finding);
}

}  // namespace shmemtest::model
