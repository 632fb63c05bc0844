#include "simulation/processes/shared_objects.h"

#include <netinet/in.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <filesystem>

namespace shmemtest::model {
namespace {

constexpr uint64_t kNameBit = uint64_t{1} << 63;

// Every atomic operation of the program looks here, so there is no lock. The oldest entries give
// way.
template <class Entry>
class Recent {
public:
    void add(const Entry& entry) { entries_[count_++ % kRoom] = entry; }
    template <class Test>
    const Entry* newest(Test test) const {
        const size_t end = count_;
        for (size_t index = end; index > 0 && end - index < kRoom; --index) {
            if (const Entry& entry = entries_[(index - 1) % kRoom]; test(entry)) return &entry;
        }
        return nullptr;
    }

private:
    static constexpr size_t kRoom = 4096;
    Entry entries_[kRoom];
    std::atomic<size_t> count_;
};

struct Mapping {
    uint64_t begin;
    uint64_t bytes;
    uint64_t first_name;
};

Recent<Mapping> mappings;
Recent<std::pair<ino_t, ino_t>> socket_pairs;

uint64_t name_of(const void* bytes, size_t count) {
    return kNameBit | std::hash<std::string_view>{}({static_cast<const char*>(bytes), count});
}

uint64_t name_of(uint64_t first, uint64_t second) {
    const uint64_t both[] = {first, second};
    return name_of(both, sizeof both);
}

struct stat status_of(int file) {
    struct stat status = {};
    fstat(file, &status);
    return status;
}

// The two ends of a connection are different files.
uint64_t name_of_socket(int file, ino_t inode) {
    const auto is_end = [&](const auto& pair) {
        return pair.first == inode || pair.second == inode;
    };
    if (const auto* pair = socket_pairs.newest(is_end)) return name_of(pair->first, pair->second);
    sockaddr_storage ends[2] = {};
    socklen_t sizes[] = {sizeof *ends, sizeof *ends};
    getsockname(file, reinterpret_cast<sockaddr*>(ends), sizes);
    getpeername(file, reinterpret_cast<sockaddr*>(ends + 1), sizes + 1);
    // One end of a named local socket has no address, and an inherited pair has none at all.
    if (sizes[0] <= sizeof(sa_family_t) && sizes[1] <= sizeof(sa_family_t))
        return name_of(inode, inode);
    return kNameBit | (name_of(ends, sizes[0]) + name_of(ends + 1, sizes[1]));
}

}  // namespace

uint64_t name_of_path(const char* path) {
    std::error_code ignored;
    const std::string whole = std::filesystem::absolute(path, ignored).lexically_normal();
    return name_of(whole.data(), whole.size());
}

uint64_t name_of_open_file(int file) {
    const struct stat status = status_of(file);
    return S_ISSOCK(status.st_mode) ? name_of_socket(file, status.st_ino)
                                    : name_of(status.st_dev, status.st_ino);
}

std::optional<uint64_t> name_among_processes(uint64_t object) {
    if (object & kNameBit) return object;
    const Mapping* mapping =
        mappings.newest([&](const Mapping& each) { return object - each.begin < each.bytes; });
    if (mapping == nullptr) return std::nullopt;
    return kNameBit | (mapping->first_name + object - mapping->begin);
}

void note_shared_mapping(uint64_t address, uint64_t bytes, int file, uint64_t offset) {
    mappings.add({address, bytes, file < 0 ? address : name_of_open_file(file) + offset});
}

void note_socket_pair(int first, int second) {
    socket_pairs.add({status_of(first).st_ino, status_of(second).st_ino});
}

}  // namespace shmemtest::model
