#include "ascendc/vector_function.h"

#include <cstring>

#include "ascendc/numbers.h"
#include "ascendc/reg_memory.h"

namespace shmemtest::model {

using AscendC::Reg::MemType;

// Loads, stores and pieces are numbered from 1, in the order of the program.
struct RunningFunction : CorePart {
    struct Store {
        uint64_t order;
        MemType kind;
        SiteId site;
        const Register* source;
    };
    struct Load {
        Call call;
        size_t first_piece;
    };
    // What one load took from one block, and from one write.
    struct Piece {
        uint32_t load;
        uint64_t address;
        uint32_t bytes;
        uint32_t races_with = 0;  // A store.
        bool store_is_later = false;
        uint32_t used_by = 0;  // The first store from then on.
    };

    // How many accesses of one kind a barrier has put before those of the other that follow.
    uint32_t& fenced(MemType earlier, MemType later) {
        return fences[static_cast<int>(earlier)][static_cast<int>(later)];
    }
    // The number of the store that wrote a cell, if it was this function's and may be unfinished.
    uint32_t unfenced_writer(const Cell& cell, MemType later) {
        const auto found = std::partition_point(
            stores.begin(), stores.end(),
            [&](const Store& store) { return store.order < cell.write.order; });
        if (depth == 0 || found == stores.end() || found->order != cell.write.order) return 0;
        const uint32_t number = found - stores.begin() + 1;
        const bool both_are_scalar =
            found->kind == MemType::SCALAR_STORE && later >= MemType::SCALAR_STORE;
        return number <= fenced(found->kind, later) || both_are_scalar ? 0 : number;
    }

    int depth = 0;
    When turn = When::kNow;
    uint32_t number = 1;
    Marks marks;
    std::vector<Store> stores;
    std::deque<Load> loads;
    std::vector<Piece> pieces;
    uint32_t fences[4][4] = {};
};

namespace {

// A load that lies this many loads back is taken to have finished.
constexpr uint32_t kLoadsInFlight = 64;

RunningFunction& running() { return current_core->part<RunningFunction>(); }

void start_afresh(RunningFunction& function) {
    ++function.number;
    function.marks = {};
    function.stores.clear();
    function.loads.clear();
    function.pieces.clear();
    std::memset(function.fences, 0, sizeof function.fences);
}

uint64_t loads_as_of(const Lineage& lineage, uint32_t newest) {
    const uint32_t age = newest - lineage.newest_load;
    return age < kLoadsInFlight ? lineage.loads << age : 0;
}

Lineage joined(const Lineage& one, const Lineage& other) {
    const uint32_t newest = std::max(one.newest_load, other.newest_load);
    return {newest, std::max(one.finished_stores, other.finished_stores),
            loads_as_of(one, newest) | loads_as_of(other, newest)};
}

struct Side {
    MemType kind;
    SiteId site;
};

void report_missing_barrier(Side earlier, Side later, uint64_t address, uint64_t bytes) {
    static constexpr const char* kTypes[] = {"VEC_STORE", "VEC_LOAD", "SCALAR_STORE",
                                             "SCALAR_LOAD"};
    const auto type = [](Side side) { return kTypes[static_cast<int>(side.kind)]; };
    const auto noun = [](Side side) { return static_cast<int>(side.kind) % 2 ? "load" : "store"; };
    if (already_reported(rule::kMissingMemBar, earlier.site, later.site)) return;
    const Actor core = current_core->clock.core().on(kVector);
    report({rule::kMissingMemBar,
            format("in one vector function, the %s of %s may overtake the %s at %s", noun(later),
                   describe_bytes(address, bytes).c_str(), noun(earlier), at(earlier.site).c_str()),
            format("put LocalMemBar<MemType::%s, MemType::%s>() between them", type(earlier),
                   type(later)),
            {{earlier.site, core}, {later.site, core}}});
}

void report_missing_barrier(RunningFunction& function, const RunningFunction::Piece& piece) {
    const auto& store = function.stores[piece.races_with - 1];
    Side earlier{store.kind, store.site},
        later{MemType::VEC_LOAD, function.loads[piece.load - 1].call.site()};
    if (piece.store_is_later) std::swap(earlier, later);
    report_missing_barrier(earlier, later, piece.address, piece.bytes);
}

// Holds the newest store against the accesses before it. It follows the loads that its register
// comes from, the stores that those followed, and earlier stores of the same register.
void check_store(RunningFunction& function, uint64_t address, uint64_t bytes,
                 const Lineage& lineage) {
    const uint32_t number = function.stores.size();
    const auto& store = function.stores.back();
    current_core->local_shadow.look(
        address, address + bytes, [&](uint64_t begin, const Cell& cell) {
            const uint32_t writer = function.unfenced_writer(cell, store.kind);
            if (writer <= lineage.finished_stores || writer == number) return;
            const auto& earlier = function.stores[writer - 1];
            begin = std::max(begin, address);
            if (earlier.source != store.source)
                report_missing_barrier({earlier.kind, earlier.site}, {store.kind, store.site},
                                       begin, std::min(cell.end, address + bytes) - begin);
        });

    const uint32_t loads = function.loads.size();
    const uint32_t finished = std::max(function.fenced(MemType::VEC_LOAD, store.kind),
                                       loads - std::min(loads, kLoadsInFlight));
    if (finished == loads || function.depth == 0) return;
    const uint32_t finished_stores =
        std::max(lineage.finished_stores, function.fenced(MemType::VEC_STORE, store.kind));
    const uint64_t awaited = loads_as_of(lineage, loads);
    for (size_t index = function.loads[finished].first_piece; index < function.pieces.size();
         ++index) {
        auto& piece = function.pieces[index];
        // Which bytes of a piece were used is not known, so only a store over all of them counts.
        if (piece.address < address || piece.address + piece.bytes > address + bytes ||
            awaited >> (loads - piece.load) & 1 || piece.races_with != 0 ||
            (piece.used_by != 0 && piece.used_by <= finished_stores))
            continue;
        piece.races_with = number;
        piece.store_is_later = true;
        if (piece.used_by != 0) report_missing_barrier(function, piece);
    }
}

}  // namespace

void enter_vector_function() {
    if (running().depth == 0) {
        const When turn = begin_turn(kVector);
        if (turn == When::kLater) return void(++depth_in_queued_function());
        running().turn = turn;
        start_afresh(running());
    }
    ++running().depth;
}

void leave_vector_function() {
    if (depth_in_queued_function() > 0) return void(--depth_in_queued_function());
    if (--running().depth > 0) return;
    start_afresh(running());
    end_turn(running().turn);
}

void reg_barrier(MemType earlier, MemType later) {
    UnitCall call("LocalMemBar");
    if (!require_950(call) || call.removed()) return;
    RunningFunction& function = running();
    const auto covers = [](MemType named, int kind) {
        return named == MemType(kind) ||
               named == (kind < 2 ? MemType::VEC_ALL : MemType::SCALAR_ALL);
    };
    for (int from = 0; from < 4; ++from) {
        for (int to = 0; to < 4; ++to) {
            if (covers(earlier, from) && covers(later, to))
                function.fences[from][to] =
                    from % 2 ? function.loads.size() : function.stores.size();
        }
    }
}

bool access_in_vector_function(Call& call, uint64_t address, uint64_t bytes, bool store) {
    RunningFunction& function = running();
    if (function.depth == 0) return false;
    call.core().count_step();
    Operation operation(call, kVector);
    if (!checking()) return true;
    if (store) {
        function.stores.push_back(
            {operation.access().order, MemType::SCALAR_STORE, call.site(), nullptr});
        check_store(function, address, bytes, {});
        operation.write(address, bytes);
        return true;
    }
    call.core().local_shadow.look(address, address + bytes, [&](uint64_t, const Cell& cell) {
        if (function.unfenced_writer(cell, MemType::SCALAR_LOAD))
            report_missing_barrier({MemType::VEC_STORE, cell.write.site},
                                   {MemType::SCALAR_LOAD, call.site()}, address, bytes);
    });
    operation.read(address, bytes);
    return true;
}

RegisterCall::RegisterCall(const char* name)
    : UnitCall(name), function(running()), marks(function.marks) {}

Data RegisterCall::take(Vector from) {
    Data data(from.count * kRegisterBytes);
    for (uint32_t index = 0, at = 0; index < from.count; ++index, at += kRegisterBytes) {
        const Register& held = from.registers[index];
        if (held.written_in == 0) {
            std::memset(&data[at], kPoisonByte, kRegisterBytes);
            data.mark(at, kRegisterBytes, marks.unwritten(*this));
            continue;
        }
        std::memcpy(&data[at], held.bytes, kRegisterBytes);
        if (held.written_in != function.number || !checking()) continue;
        data.set_marks(at, held.marks, kRegisterBytes);
        lineage_ = joined(lineage_, held.lineage);
    }
    return from.count == 1 ? data : data.woven(size_of(from.element) / 2, false);
}

// The unit keeps the order of the calls that use one register, so its old lineage stays.
void RegisterCall::give(Vector to, const Data& whole) {
    const Data halves = to.count == 1 ? Data() : whole.woven(size_of(to.element) / 2, true);
    const Data& data = to.count == 1 ? whole : halves;
    for (uint32_t index = 0, at = 0; index < to.count; ++index, at += kRegisterBytes) {
        Register& held = to.registers[index];
        std::memcpy(held.bytes, &data[at], kRegisterBytes);
        for (uint32_t byte = 0; checking() && byte < kRegisterBytes; ++byte)
            held.marks[byte] = data.mark_at(at + byte);
        held.lineage =
            held.written_in == function.number ? joined(held.lineage, lineage_) : lineage_;
        held.written_in = function.number;
    }
}

std::vector<Pick> RegisterCall::picks(Vector mask, uint32_t lanes) {
    std::vector<Pick> picked(lanes, {true, 0});
    if (mask.registers == nullptr) return picked;
    const Data flags = take(mask);
    for (uint32_t lane = 0, at = 0; lane < lanes; ++lane, at += kRegisterBytes / lanes)
        picked[lane] = {(flags[at] & 1) != 0, flags.mark_at(at)};
    return picked;
}

void RegisterCall::use(Mark mark) { marks.find_new_origins(mark, newly_used_); }

void RegisterCall::decide(Mark mark, const char* purpose) {
    use(mark);
    record_uses();
    marks.require_defined(*this, mark, purpose);
}

// Nothing within a vector function orders its pipe with another, so a read may be recorded late.
void RegisterCall::record_uses() {
    std::sort(newly_used_.begin(), newly_used_.end());
    for (size_t next = 0; next < newly_used_.size();) {
        const auto first = function.pieces[newly_used_[next] - 1];
        uint64_t end = first.address;
        for (; next < newly_used_.size(); ++next) {
            auto& piece = function.pieces[newly_used_[next] - 1];
            if (piece.load != first.load || piece.address != end) break;
            end += piece.bytes;
            piece.used_by = function.stores.size() + 1;
            if (piece.races_with != 0) report_missing_barrier(function, piece);
        }
        Operation(function.loads[first.load - 1].call, kVector)
            .fetch(first.address, end - first.address);
    }
    newly_used_.clear();
}

// Returns 0 if there is nothing to do. A cube core skips vector work.
uint64_t RegisterCall::locate(uint64_t offset, uint64_t bytes, uint32_t alignment) {
    if (!core().is_vector() || bytes == 0 || depth_in_queued_function() > 0 ||
        !needs_950("vector registers", "use the calls that take tensors"))
        return 0;
    return check_local(*this, raw_ub(std::min<uint64_t>(offset, UINT32_MAX / 2 + 1)), bytes,
                       alignment);
}

Data RegisterCall::load(uint64_t offset, uint32_t bytes, uint32_t alignment) {
    Data data(bytes);
    const uint64_t capacity = capacity_of(Store::kUb);
    const uint64_t inside =
        offset < capacity ? std::min<uint64_t>(bytes, capacity - offset) : bytes;
    const uint64_t address = locate(offset, inside, alignment);
    if (address == 0) return data;
    core().await_pipe(kVector);
    std::memcpy(&data[0], pointer_to(address), inside);
    if (!checking()) return data;

    if (load_ == 0) {
        site();
        function.loads.push_back({*this, function.pieces.size()});
        load_ = function.loads.size();
        lineage_ =
            joined(lineage_, {load_, function.fenced(MemType::VEC_STORE, MemType::VEC_LOAD), 1});
    }
    uint64_t next = address;
    const auto poison_until = [&](uint64_t end) {
        if (next >= end) return;
        std::memset(&data[next - address], kPoisonByte, end - next);
        data.mark(next - address, end - next, marks.unwritten(*this));
        next = end;
    };
    core().local_shadow.look(address, address + inside, [&](uint64_t begin, const Cell& cell) {
        if (!cell.written()) return;
        poison_until(begin);
        const uint32_t writer = function.unfenced_writer(cell, MemType::VEC_LOAD);
        for (const uint64_t end = std::min(cell.end, address + inside); next < end;) {
            const uint32_t length = std::min(end - next, kBlockBytes - next % kBlockBytes);
            function.pieces.push_back({load_, next, length, writer});
            data.mark(next - address, length, marks.add(cell.taint, function.pieces.size()));
            next += length;
        }
    });
    poison_until(address + bytes);
    return data;
}

void RegisterCall::store(uint64_t start, uint32_t alignment, const Data& data,
                         const std::vector<Placed>& runs, Vector source) {
    for (const Placed& run : runs) {
        for (uint32_t at = run.at; data.has_marks() && at < run.at + run.bytes; ++at)
            use(data.mark_at(at));
    }
    record_uses();
    if (runs.empty() || depth_in_queued_function() > 0 ||
        (start % alignment != 0 && locate(start, runs[0].bytes, alignment) == 0))
        return;
    Operation operation(*this, kVector);
    if (checking())
        function.stores.push_back(
            {operation.access().order, MemType::VEC_STORE, site(), source.registers});
    for (const Placed& run : runs) {
        const uint64_t address = locate(run.offset, run.bytes, 1);
        if (address == 0) continue;
        if (checking()) check_store(function, address, run.bytes, lineage_);
        operation.write(address, run.bytes);
        operation.taint(address, marks.taints(data, run.at, run.bytes));
        std::memcpy(pointer_to(address), &data[run.at], run.bytes);
    }
}

}  // namespace shmemtest::model
