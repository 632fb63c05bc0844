// Waits and tests. Each acquires what the writer of its word had completed, and no more.
#include <algorithm>
#include <cstring>

#include "aclshmem/signal.h"
#include "ascendc/numbers.h"
#include "checker/probe.h"
#include "shmem/from_host.h"
#include "shmem/symmetric.h"
#include "simulation/memory/memory.h"

namespace shmemtest::model {
namespace {

// While it lives, writes to the heap wake this rank.
class Watch {
public:
    explicit Watch(uint64_t address) : slot_(layout::slot_of(address)) {
        if (counts()[slot_]++ == 0) simulation().slots[slot_].watchers.add(process.slot);
    }
    ~Watch() {
        if (--counts()[slot_] == 0) simulation().slots[slot_].watchers.remove(process.slot);
    }

private:
    static int* counts() {
        static int by_slot[layout::kSlots];
        return by_slot;
    }
    int slot_;
};

struct Condition {
    // Returns whether the word has changed.
    bool look() {
        std::atomic_thread_fence(std::memory_order_seq_cst);
        const long double before = std::exchange(seen, read_number(element, pointer_to(address)));
        std::atomic_thread_fence(std::memory_order_acquire);
        return seen != before;
    }

    bool holds() const {
        const bool results[] = {seen == wanted, seen != wanted, seen > wanted,
                                seen >= wanted, seen < wanted,  seen <= wanted};
        return results[comparison];
    }

    std::string describe() const {
        static constexpr const char* kSymbols[] = {"==", "!=", ">", ">=", "<", "<="};
        const int digits = element == Element::kFloat ? 9 : 20;
        const uint32_t width = size_of(element);
        std::string history =
            checking() ? "; " + describe_last_write(shadow_of(address), address, width) : "";
        if (awaited() == Awaited::kPassedValue)
            history += ", so the value was missed; wait with ACLSHMEM_CMP_GE";
        return format("the %s to be %s %.*Lg (they hold %.*Lg%s)",
                      describe_bytes(address, width).c_str(), kSymbols[comparison], digits, wanted,
                      digits, seen, history.c_str());
    }

    // Tells cores that have counted the word up from data that was written over it.
    Awaited awaited() const {
        if (!checking()) return Awaited::kSignal;
        if (was_overwritten(shadow_of(address), address, size_of(element)))
            return seen == 0 ? Awaited::kSignal : Awaited::kOverwrittenWord;
        return comparison == ACLSHMEM_CMP_EQ && seen > wanted ? Awaited::kPassedValue
                                                              : Awaited::kSignal;
    }

    Element element;
    uint64_t address;
    size_t index;
    int comparison;
    long double wanted;
    long double seen = 0;
};

using Conditions = std::vector<Condition>;

Conditions conditions_of(const Words& words) {
    const uint32_t width = size_of(words.element);
    Conditions conditions;
    for (size_t index = 0; index < words.count; ++index) {
        if (words.status && load_element<int>(global_element(words.status + index, 4, false)))
            continue;
        const void* wanted =
            words.wanted_per_word
                ? global_element(pointer_to(address_of(words.wanted) + index * width), width, false)
                : words.wanted;
        conditions.push_back({words.element, address_of(words.first) + index * width, index,
                              words.comparison, read_number(words.element, wanted)});
    }
    return conditions;
}

void record_look(Call& call, Condition& condition, bool blocks) {
    const uint32_t width = size_of(condition.element);
    Operation operation(call, kScalar, Access::kWait);
    operation.read(condition.address, width);
    // A probe may have changed the word.
    if (Probe::current()) condition.look();
    if (!condition.holds()) return;
    const auto value_if_it_holds = [&](const uint8_t* bytes) {
        Condition then = condition;
        then.seen = read_number(condition.element, bytes);
        return then.holds() ? std::optional(then.seen) : std::nullopt;
    };
    end_wait(condition.address, width, operation.access(), operation.who(), blocks,
             value_if_it_holds);
    if (Probe::current()) condition.look();
}

// Leaves in each condition what it last saw, and acquires through those that hold.
void examine(Call& call, Condition* begin, Condition* end, bool waits_for_one) {
    Core& core = call.core();
    const uint32_t width = size_of(begin->element);
    if (checking()) end_showing();
    core.count_step(waits_for_one ? 0 : begin->address, width);
    core.maybe_switch();
    for (Condition* each = begin; each != end && checking(); ++each) {
        core.cache.flush_line(each->address, ++simulation().order, observer(core, kScalar));
        if (poison_unwritten(shadow_of(each->address), each->address, width) > 0) {
            const Access look{{core.clock.core()}, {}, call.site()};
            report_unset_flag(look, each->address, width);
        }
    }
    const Watch watch(begin->address);
    const auto look = [&] {
        bool changed = false;
        for (Condition* each = begin; each != end; ++each) changed |= each->look();
        return changed;
    };
    const auto one_holds = [&] { return std::any_of(begin, end, std::mem_fn(&Condition::holds)); };
    const auto describe = [&] {
        const char* others = end - begin > 1 ? ", or another word of the set" : "";
        return WaitFor{begin->awaited(), begin->describe() + others};
    };
    look();
    if (waits_for_one && !one_holds()) {
        const SiteId site = call.site();
        const auto ready = [&] {
            if (!one_holds() && look() && !one_holds()) core.update_wait(describe(), site);
            return one_holds();
        };
        core.wait_until(ready, describe(), site);
    }
    for (Condition* each = begin; each != end && checking(); ++each) {
        if (each->holds() || !waits_for_one) record_look(call, *each, waits_for_one);
    }
}

size_t examine_from_host(const Words& words, Quantifier quantifier, bool waits) {
    size_t result = 0;
    if (process.slot < 0) return result;
    run_from_host("wait", [&] { result = examine_words(words, quantifier, waits); });
    HostCall call("wait");
    await_shmem_stream(call);
    return result;
}

}  // namespace

size_t examine_words(const Words& words, Quantifier quantifier, bool waits) {
    if (!current_core) return examine_from_host(words, quantifier, waits);
    Call call(waits ? "wait" : "test");
    const size_t if_none =
        quantifier == Quantifier::kAny ? SIZE_MAX : quantifier == Quantifier::kAll;
    const uint64_t bytes = words.count * size_of(words.element);
    if ((waits && call.removed()) || !call.check_global(address_of(words.first), bytes, "waits on"))
        return if_none;
    if (words.comparison < ACLSHMEM_CMP_EQ || words.comparison > ACLSHMEM_CMP_LE) {
        call.fail(rule::kBadArgument, format("%d is not a comparison", words.comparison),
                  "use one of ACLSHMEM_CMP_*");
        return if_none;
    }
    Conditions conditions = conditions_of(words);
    if (conditions.empty()) return if_none;
    if (quantifier == Quantifier::kAll) {
        return std::all_of(conditions.begin(), conditions.end(), [&](Condition& each) {
            examine(call, &each, &each + 1, waits);
            return each.holds();
        });
    }
    examine(call, conditions.data(), conditions.data() + conditions.size(), waits);
    size_t found = 0;
    for (const Condition& each : conditions) {
        if (!each.holds()) continue;
        if (quantifier == Quantifier::kAny) return each.index;
        std::memcpy(global_element(words.indices + found++, sizeof(size_t), true), &each.index,
                    sizeof(size_t));
    }
    return found > 0 ? found : if_none;
}

}  // namespace shmemtest::model

int32_t aclshmem_signal_wait_until(int32_t* signal, int comparison, int32_t value) {
    aclshmem_int32_wait_until(signal, comparison, value);
    const uint64_t address = shmemtest::model::address_of(signal);
    if (!shmemtest::model::is_allocated(address, sizeof value)) return value;
    return *shmemtest::model::pointer_to<int32_t>(address);
}
