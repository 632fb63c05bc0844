#include "ascendc/ffts.h"

#include "ascendc/core.h"
#include "simulation/call.h"
#include "simulation/cores/launch.h"

namespace shmemtest::model {

namespace {

struct Ffts : CorePart {
    uint64_t address = 0;
    SiteId wrongly_set_at = 0;
};

}  // namespace

// Nothing is mapped there: the address is only compared.
uint64_t ffts_address() { return chip().is_950() ? 0 : layout::kBase - layout::kMiB; }

void set_ffts_address(uint64_t address) {
    if (current_core == nullptr || chip().is_950()) return;
    Call call("SetSyncBaseAddr");
    Ffts& ffts = call.core().part<Ffts>();
    ffts.address = address;
    ffts.wrongly_set_at = address == ffts_address() ? 0 : call.site();
}

void require_ffts_address(Call& call) {
    Core& core = call.core();
    const Launch& launch = core.launch();
    // Only the core's first call is reported.
    const uint64_t address = std::exchange(core.part<Ffts>().address, ffts_address());
    const SiteId wrongly_set_at = core.part<Ffts>().wrongly_set_at;
    if (address == ffts_address()) return;
    const Actor actor = core.clock.core();
    if (wrongly_set_at != 0) {
        if (already_reported(rule::kFftsUnset, wrongly_set_at, call.site())) return;
        report({rule::kFftsUnset,
                format("%s synchronises through %#lx, which is not the FFTS address",
                       describe_actor(actor).c_str(), address),
                "pass the kernel what util_get_ffts_config() returns on the host after SHMEM is "
                "initialised, and set that",
                {{wrongly_set_at, actor}, {call.site(), actor}}});
    } else if (!launch.type.sets_ffts && !launch.builtin) {
        call.fail(rule::kFftsUnset,
                  format("%s reaches %s without having set the FFTS address, which a 910B needs "
                         "under SHMEM's --cce-auto-set-ffts=false",
                         describe_actor(actor).c_str(), call.name),
                  "every core, cube cores too, must first run\nutil_set_ffts_config(config);\n"
                  "with the config from util_get_ffts_config() on the host");
    }
}

}  // namespace shmemtest::model
