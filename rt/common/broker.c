/* SPDX-License-Identifier: MIT */
/* The asking side; tools/recording/broker.c answers. */
#include "rt/common/broker.h"

#include <errno.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "rt/common/settings.h"

enum {
    PATIENCE_SECONDS = 20
};

socklen_t broker_address(Key command, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    char *end = write_hex(text_copy(address->sun_path + 1, "blkflow/"), &command.half[0],
                          sizeof command.half[0]);
    return (socklen_t)(end - (char *)address);
}

/* Asking for credentials also gives the socket a name, which the answer needs. */
static int connect_to(Key command)
{
    if (same_key(command, (Key){0}))
        return -1;
    struct sockaddr_un address;
    socklen_t size = broker_address(command, &address);
    struct timeval patience = {PATIENCE_SECONDS, 0};
    int on = 1;
    unsigned plugged = sys_plug();
    int fd = (int)sys_call(SYS_socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    sys_unplug(plugged);
    if (fd < 0 ||
        (sys_call(SYS_setsockopt, fd, SOL_SOCKET, SO_PASSCRED, &on, sizeof on) == 0 &&
         sys_call(SYS_setsockopt, fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0 &&
         sys_call(SYS_setsockopt, fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0 &&
         sys_call(SYS_connect, fd, &address, size) == 0))
        return fd;
    sys_close(fd);
    return -1;
}

bool broker_is_there(Key command)
{
    int fd = connect_to(command);
    if (fd >= 0)
        sys_close(fd);
    return fd >= 0;
}

static bool send_request(int fd, Key command, Problem loss, const char *what, const char *name)
{
    BrokerRequest request = {command.half[1], loss};
    struct iovec pieces[] = {
        {&request, sizeof request}, {(void *)what, strlen(what)}, {(void *)name, strlen(name)}};
    struct msghdr message = {.msg_iov = pieces, .msg_iovlen = sizeof pieces / sizeof *pieces};
    return sys_call(SYS_sendmsg, fd, &message, MSG_NOSIGNAL | (loss ? MSG_DONTWAIT : 0)) > 0;
}

/* Once the command has ended, any user can take the socket's name. */
static int receive_descriptor(int fd)
{
    Problem answer = 0;
    /* The kernel puts the credentials first, and has room for one descriptor. */
    _Alignas(
        struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred)) + CMSG_LEN(sizeof(int))] = {
        0};
    struct cmsghdr *sender = (struct cmsghdr *)control;
    struct cmsghdr *rights = (struct cmsghdr *)(control + CMSG_SPACE(sizeof(struct ucred)));
    struct msghdr message = {.msg_iov = &(struct iovec){&answer, sizeof answer},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    unsigned plugged = sys_plug();
    while (sys_call(SYS_recvmsg, fd, &message, MSG_CMSG_CLOEXEC) < 0 && errno == EINTR) {
    }
    sys_unplug(plugged);
    if (rights->cmsg_type != SCM_RIGHTS)
        return -1;
    struct ucred credentials;
    int received;
    memcpy(&credentials, CMSG_DATA(sender), sizeof credentials);
    memcpy(&received, CMSG_DATA(rights), sizeof received);
    if (received > STDERR_FILENO &&
        (credentials.uid == 0 || credentials.uid == (uid_t)sys_call(SYS_ID(geteuid))))
        return received;
    sys_close(received);
    return -1;
}

int broker_open(Key command, const char *path)
{
    int fd = connect_to(command);
    if (fd < 0)
        return -1;
    int database = send_request(fd, command, 0, "", path) ? receive_descriptor(fd) : -1;
    sys_close(fd);
    return database;
}

bool broker_report(Key command, const char *what, const char *name, Problem problem)
{
    int fd = connect_to(command);
    if (fd < 0)
        return false;
    bool sent = send_request(fd, command, problem, what, name);
    sys_close(fd);
    return sent;
}
