// Bytes inside the vector unit, each with a mark that says what the checker knows of it.
#pragma once

#include "simulation/call.h"

namespace shmemtest::model {

// An entry in a table of Marks. 0 says nothing of its byte.
using Mark = uint32_t;

class Data {
public:
    explicit Data(size_t bytes = 0) : bytes_(bytes) {}

    size_t size() const { return bytes_.size(); }
    uint8_t& operator[](size_t at) { return bytes_[at]; }
    const uint8_t& operator[](size_t at) const { return bytes_[at]; }

    bool has_marks() const { return !marks_.empty(); }
    Mark mark_at(size_t at) const { return has_marks() ? marks_[at] : 0; }
    void mark(size_t at, size_t bytes, Mark mark);
    void set_marks(size_t at, const Mark* marks, size_t bytes);
    void copy(size_t at, const Data& from, size_t from_at, size_t bytes);
    void append(const Data& from, size_t from_at, size_t bytes);
    void append(const Data& from) { append(from, 0, from.size()); }

    // Interleaves the elements of the two halves, or takes them apart.
    Data woven(uint32_t width, bool apart) const;
    // A byte for each bit.
    Data as_flags() const;

private:
    std::vector<uint8_t> bytes_;
    std::vector<Mark> marks_;
};

class Marks {
public:
    // `origin` is the caller's own number for where the bytes were loaded from.
    Mark add(Shared<Taint> taint, uint32_t origin = 0);
    Mark unwritten(Call& reader);
    Mark join(Mark one, Mark other);
    Mark of(const Data& data, size_t at, size_t bytes);
    bool is_garbage(Mark mark) const;

    // Offsets in the taints count from `at`.
    void apply(Data& data, size_t at, const Taints& taints);
    Taints taints(const Data& data, size_t at, size_t bytes) const;
    // A bit for every `step`th flag. The checker follows whole bytes, so one is unwritten only if
    // all its bits are.
    Data as_bits(const Data& flags, uint32_t step = 1);

    // For a value that decides something. `use` follows "uses as", like "an index".
    void require_defined(Call& call, Mark mark, const char* use) const;
    // Adds the origins of a mark that no earlier call has found.
    void find_new_origins(Mark mark, std::vector<uint32_t>& origins);

private:
    struct Entry {
        Shared<Taint> taint;
        uint32_t origin;
        Mark parts[2];
        bool is_searched;
    };

    Mark push(Entry entry);
    const Entry& entry(Mark mark) const { return entries_[mark - 1]; }

    std::vector<Entry> entries_;
};

}  // namespace shmemtest::model
