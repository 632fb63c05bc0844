#include "simulation/processes/own_output.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstddef>
#include <cstring>

#include "simulation/settings.h"

namespace shmemtest::model {
namespace {

bool is_the_commands_pipe(int stream) {
    struct stat file;
    return fstat(stream, &file) == 0 && S_ISFIFO(file.st_mode) &&
           file.st_ino == settings().output_inode;
}

bool send_to_launcher(int descriptor) {
    sockaddr_un address = {AF_UNIX, {}};
    // After a zero, which makes it an abstract name.
    const size_t length =
        settings().output_socket.copy(address.sun_path + 1, sizeof address.sun_path - 1);
    char unused = 0;
    iovec payload = {&unused, 1};
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof descriptor)] = {};
    msghdr message = {};
    message.msg_name = &address;
    message.msg_namelen = offsetof(sockaddr_un, sun_path) + 1 + length;
    message.msg_iov = &payload;
    message.msg_iovlen = 1;
    message.msg_control = control;
    message.msg_controllen = sizeof control;
    cmsghdr* header = CMSG_FIRSTHDR(&message);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(sizeof descriptor);
    std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);

    const int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    const bool sent = sendmsg(sender, &message, MSG_NOSIGNAL) > 0;
    close(sender);
    return sent;
}

}  // namespace

void take_own_output() {
    const bool out = is_the_commands_pipe(STDOUT_FILENO),
               error = is_the_commands_pipe(STDERR_FILENO);
    int ends[2];
    if (!(out || error) || pipe2(ends, O_CLOEXEC) != 0) return;
    if (send_to_launcher(ends[0])) {
        if (out) dup2(ends[1], STDOUT_FILENO);
        if (error) dup2(ends[1], STDERR_FILENO);
    }
    close(ends[0]);
    close(ends[1]);
}

}  // namespace shmemtest::model
