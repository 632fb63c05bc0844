// A program that takes a new symmetric allocation for zeroed reads it unwritten in many places, and
// then goes astray. That is one fault. So after its first finding the allocation's unwritten bytes
// are zeros, and its other findings are shown only if the user accepts that one.
#pragma once

#include "checker/finding.h"

namespace shmemtest::model {

// The simulation's to define: where a user's program allocated these symmetric bytes, or 0.
SiteId symmetric_allocation_site(uint64_t address);

// What a byte that nothing wrote reads as.
uint8_t unwritten_byte(uint64_t address);
// Reports a finding about unwritten bytes, wherever they are.
void report_unwritten(Finding finding, uint64_t address, uint64_t bytes);

}  // namespace shmemtest::model
