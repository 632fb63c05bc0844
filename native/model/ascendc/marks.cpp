#include "ascendc/marks.h"

#include "checker/unset_heap.h"

namespace shmemtest::model {
namespace {

constexpr size_t kMostMarks = 1 << 23;
// Neighbouring lanes join the same marks, so the answer is mostly among the newest entries.
constexpr size_t kEntriesTried = 4;

}  // namespace

void Data::mark(size_t at, size_t bytes, Mark mark) {
    if (mark == 0 && !has_marks()) return;
    marks_.resize(size());
    std::fill_n(marks_.begin() + at, bytes, mark);
}

void Data::set_marks(size_t at, const Mark* marks, size_t bytes) {
    marks_.resize(size());
    std::copy_n(marks, bytes, marks_.begin() + at);
}

void Data::copy(size_t at, const Data& from, size_t from_at, size_t bytes) {
    std::copy_n(from.bytes_.begin() + from_at, bytes, bytes_.begin() + at);
    if (!from.has_marks()) return mark(at, bytes, 0);
    set_marks(at, from.marks_.data() + from_at, bytes);
}

void Data::append(const Data& from, size_t from_at, size_t bytes) {
    bytes_.resize(size() + bytes);
    if (has_marks()) marks_.resize(size());
    copy(size() - bytes, from, from_at, bytes);
}

Data Data::woven(uint32_t width, bool apart) const {
    Data result(size());
    for (size_t index = 0; index < size() / width; ++index) {
        const size_t mixed = index * width, split = index % 2 * size() / 2 + index / 2 * width;
        result.copy(apart ? split : mixed, *this, apart ? mixed : split, width);
    }
    return result;
}

Data Data::as_flags() const {
    Data flags(8 * size());
    for (size_t bit = 0; bit < flags.size(); ++bit) {
        flags[bit] = bytes_[bit / 8] >> bit % 8 & 1;
        flags.mark(bit, 1, mark_at(bit / 8));
    }
    return flags;
}

Mark Marks::push(Entry entry) {
    if (entries_.size() == kMostMarks) {
        give_up("a vector function is too long for the checker to follow its registers",
                "split it, or use --no-check");
    }
    entries_.push_back(std::move(entry));
    return entries_.size();
}

Mark Marks::add(Shared<Taint> taint, uint32_t origin) {
    return push({std::move(taint), origin, {}, false});
}

Mark Marks::unwritten(Call& reader) {
    return checking() ? add(Shared<Taint>({reader.site(), reader.clock().core()})) : 0;
}

Mark Marks::join(Mark one, Mark other) {
    if (one == other || one == 0 || other == 0) return std::max(one, other);
    if (one < other) std::swap(one, other);
    if (entry(one).parts[0] == other || entry(one).parts[1] == other) return one;
    for (Mark mark = entries_.size(); mark > one && mark + kEntriesTried > entries_.size();
         --mark) {
        if (entry(mark).parts[0] == one && entry(mark).parts[1] == other) return mark;
    }
    const Shared<Taint>&first = entry(one).taint, &second = entry(other).taint;
    return push({second ? merge(first, second) : first, 0, {one, other}, false});
}

Mark Marks::of(const Data& data, size_t at, size_t bytes) {
    Mark all = 0;
    for (size_t index = at; data.has_marks() && index < at + bytes; ++index) {
        if (index == at || data.mark_at(index) != data.mark_at(index - 1))
            all = join(all, data.mark_at(index));
    }
    return all;
}

bool Marks::is_garbage(Mark mark) const {
    return mark != 0 && entry(mark).taint && entry(mark).taint->is_garbage();
}

void Marks::apply(Data& data, size_t at, const Taints& taints) {
    for (const TaintedRun& run : taints) data.mark(at + run.offset, run.bytes, add(run.taint));
}

Taints Marks::taints(const Data& data, size_t at, size_t bytes) const {
    Taints found;
    for (size_t index = 0; data.has_marks() && index < bytes; ++index) {
        const Mark mark = data.mark_at(at + index);
        if (mark == 0 || !entry(mark).taint) continue;
        if (found.empty() || found.back().offset + found.back().bytes != index ||
            !(found.back().taint == entry(mark).taint))
            found.push_back({index, 0, entry(mark).taint});
        ++found.back().bytes;
    }
    return found;
}

Data Marks::as_bits(const Data& flags, uint32_t step) {
    Data bits(flags.size() / step / 8);
    for (size_t byte = 0; byte < bits.size(); ++byte) {
        Mark written = 0, unwritten = 0;
        int unwritten_bits = 0;
        for (size_t bit = 0; bit < 8; ++bit) {
            const size_t at = (8 * byte + bit) * step;
            bits[byte] |= (flags[at] & 1) << bit;
            const Mark mark = flags.mark_at(at);
            unwritten_bits += is_garbage(mark);
            is_garbage(mark) ? unwritten = mark : written = join(written, mark);
        }
        bits.mark(byte, 1, unwritten_bits == 8 ? unwritten : written);
    }
    return bits;
}

void Marks::require_defined(Call& call, Mark mark, const char* use) const {
    if (!is_garbage(mark)) return;
    const Taint& taint = *entry(mark).taint;
    if (already_reported(rule::kNeverWritten, taint.site, call.site())) return;
    report_unwritten({rule::kNeverWritten,
                      format("%s uses as %s a value that comes from %s", call.name, use,
                             describe_garbage(taint).c_str()),
                      cure_for_garbage(taint),
                      {{taint.site, taint.reader}, {call.site(), call.clock().core()}}},
                     taint.source, 0);
}

void Marks::find_new_origins(Mark first, std::vector<uint32_t>& origins) {
    if (first == 0 || entry(first).is_searched) return;
    for (std::vector<Mark> left = {first}; !left.empty();) {
        const Mark mark = left.back();
        left.pop_back();
        if (mark == 0 || std::exchange(entries_[mark - 1].is_searched, true)) continue;
        if (entry(mark).origin != 0) origins.push_back(entry(mark).origin);
        left.insert(left.end(), entry(mark).parts, entry(mark).parts + 2);
    }
}

}  // namespace shmemtest::model
