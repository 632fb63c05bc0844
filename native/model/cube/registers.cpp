// The cube core's settings. Each kernel starts with these values.
#include "cube/cube_call.h"

namespace shmemtest::model {
namespace {

struct CubeRegisters : CorePart {
    CubeRegisters() {
        at(CubeRegister::kResultMatrices) = 1;
        at(CubeRegister::kUnfoldRepeat) = 1 << 16;
    }
    uint64_t& at(CubeRegister which) { return values[static_cast<int>(which)]; }

    uint64_t values[static_cast<int>(CubeRegister::kCount)] = {};
};

const KeptForQueuedCalls kKept(KeptForQueuedCalls::whole<CubeRegisters>);

}  // namespace

void set_cube_register(CubeRegister which, uint64_t value) {
    current_core->part<CubeRegisters>().at(which) = value;
}

uint64_t cube_register(CubeRegister which) { return current_core->part<CubeRegisters>().at(which); }

}  // namespace shmemtest::model
