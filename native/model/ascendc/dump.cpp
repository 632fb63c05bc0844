#include "ascendc/dump.h"

#include "ascendc/numbers.h"
#include "ascendc/queues.h"
#include "simulation/call.h"

namespace shmemtest::model {

// It only looks, so that printing neither makes a finding nor hides one.
void dump_tensor(Element element, const AscendC::TBuffAddr& local, const void* global,
                 uint32_t label, uint32_t count) {
    Call call("DumpTensor");
    const bool is_ub = store_of(AscendC::TPosition(local.logicPos)) == Store::kUb;
    if (!global && is_ub != call.core().is_vector()) return;
    const uint64_t width = size_of(element);
    const uint64_t address = global ? address_of(global) : check_local(call, local, count * width);
    if (address == 0 || (global && !call.check_global(address, count * width, "reads"))) return;
    std::string values;
    for (uint64_t index = 0; index < count; ++index) {
        values += index ? ", " : "";
        values += format(element <= Element::kFloat ? "%Lg" : "%.0Lf",
                         read_number(element, pointer_to(address + index * width)));
    }
    std::printf("DumpTensor: desc=%u, data_type=%s, position=%s, dump_size=%u\n[%s]\n", label,
                name_of(element),
                global  ? "GM"
                : is_ub ? "UB"
                        : "cube",
                count, values.c_str());
}

}  // namespace shmemtest::model
