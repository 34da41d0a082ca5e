/* SPDX-License-Identifier: MIT */
#include "rt/linux/access.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "rt/common/broker.h"
#include "rt/common/settings.h"
#include "rt/linux/guest.h"
#include "rt/linux/paths.h"

enum {
    KEPT_FD_FLOOR = 512, /* clear of the numbers that a program expects to get */
    DESCRIPTOR_ENTRY_SIZE = 64
};

static Path path;
static Problem path_problem;
static Store own;
static int openings;

void access_locate(void)
{
    static bool done;
    if (__atomic_test_and_set(&done, __ATOMIC_SEQ_CST))
        return;
    path_problem = database_path(&path);
    /* Or else whoever starts the program could create files with its owner's rights. */
    if (getauxval(AT_SECURE))
        path_problem = PROBLEM_SET_ID;
}

const char *access_path(void)
{
    return path.text;
}

static Key command(void)
{
    Key key;
    key_setting(SETTING_COMMAND, &key);
    return key;
}

/* -1 if there is none, or the program has closed it. */
static int kept_fd(void)
{
    Key kept;
    struct stat status;
    return key_setting(SETTING_DESCRIPTOR, &kept) &&
                   sys_stat((int)kept.half[0], "", &status) == 0 && S_ISREG(status.st_mode) &&
                   status.st_ino == kept.half[1]
               ? (int)kept.half[0]
               : -1;
}

static void keep_descriptor(const Store *store)
{
    static char entry[DESCRIPTOR_ENTRY_SIZE];
    long kept = sys_call(SYS_FCNTL, store->fd, F_DUPFD_CLOEXEC, KEPT_FD_FLOOR);
    if (kept < 0)
        return;
    write_key_entry(entry, SETTING_DESCRIPTOR, (Key){{kept, store->status.st_ino}});
    setting_replace(SETTING_DESCRIPTOR, entry);
}

static Problem adopt(Store *store, int fd)
{
    if (fd < 0)
        return EBADF;
    Problem problem = store->header ? store_resume(store, fd) : store_begin(store, fd);
    if (problem)
        sys_close(fd);
    return problem;
}

static Problem open_by_path(Store *store, int flags)
{
    if (!store->header)
        return store_open(store, path.text, flags);
    int fd = sys_open_to_write(path.text, 0);
    return fd < 0 ? errno : adopt(store, fd);
}

/* Under a command, a database that is missing has been deleted, and the command must hear of it. */
static Problem open_any_way(Store *store, int flags)
{
    if (path_problem)
        return path_problem;
    bool has_command = setting(SETTING_COMMAND);
    Problem problem = open_by_path(store, has_command ? 0 : flags);
    if (problem <= 0 && problem != PROBLEM_REPLACED)
        return problem;
    int kept = kept_fd();
    if (kept >= 0 && adopt(store, (int)sys_call(SYS_FCNTL, kept, F_DUPFD_CLOEXEC, kept)) == 0)
        return 0;
    if (adopt(store, broker_open(command(), path.text)) == 0) {
        if (store == &own && kept < 0)
            keep_descriptor(store); /* a daemon may outlive the command */
        return 0;
    }
    return has_command && problem == ENOENT ? open_by_path(store, flags) : problem;
}

Problem access_open(Store **store)
{
    *store = &own;
    Problem problem = openings > 0 ? 0 : open_any_way(&own, O_CREAT);
    openings += !problem;
    return problem;
}

void access_close(void)
{
    if (--openings == 0)
        sys_close(own.fd);
}

void access_forget(void)
{
    store_end(&own);
}

static bool path_is_open(void)
{
    return sys_call(SYS_faccessat, AT_FDCWD, path.text, R_OK | W_OK) == 0;
}

/* A process that does not record keeps one only for its children, and only if they will have nobody
 * to ask. */
static bool needs_descriptor(Confinement how)
{
    if (how == CONFINE_PATH)
        return own.header || (setting(SETTING_DATABASE) && !broker_is_there(command()));
    return setting(SETTING_COMMAND) && (how == CONFINE_NETWORK || !path_is_open());
}

void access_keep(Confinement how)
{
    Store other = {0}, *store = own.header ? &own : &other;
    if (kept_fd() >= 0 || !needs_descriptor(how) || open_any_way(store, 0) != 0)
        return;
    if (kept_fd() < 0)
        keep_descriptor(store);
    sys_close(store->fd);
    store_end(&other);
}

/* Under a command that is out of reach, a path that is still open may be the next thing to go. */
static bool is_last_way(void)
{
    return setting(SETTING_COMMAND) ? !broker_is_there(command()) : !path_is_open();
}

bool access_hand_down(const char *database)
{
    const char *ours = setting(SETTING_DATABASE);
    const char *rest = database && ours ? text_after(database, ours) : NULL;
    int kept = kept_fd();
    return kept >= 0 && rest && !*rest && (!path_is_open() || is_last_way()) &&
           sys_call(SYS_FCNTL, kept, F_SETFD, 0) == 0;
}

int access_needed_fd(unsigned first, unsigned last)
{
    KEEP_ERRNO;
    Key kept;
    return last >= KEPT_FD_FLOOR && key_setting(SETTING_DESCRIPTOR, &kept) &&
                   first <= kept.half[0] && kept.half[0] <= last && is_last_way()
               ? kept_fd()
               : -1;
}

static bool note_in_database(Problem problem)
{
    Store other = {0};
    if (!own.header && open_any_way(&other, O_CREAT) != 0)
        return false;
    store_note_loss(own.header ? &own : &other, command(), problem);
    if (other.header)
        store_close(&other);
    return true;
}

/* The command says it in its own voice, which leaves the program's output as it was. */
static void report(const char *what, const char *name, Problem problem)
{
    bool is_noted = note_in_database(problem) && setting(SETTING_COMMAND);
    if (!broker_report(command(), what, name, problem) && !is_noted)
        guest_complain(what, name, problem);
}

void access_report_loss(const char *what, const char *name, Problem problem)
{
    static bool done;
    if (!__atomic_test_and_set(&done, __ATOMIC_SEQ_CST))
        report(what, name, problem);
}

/* Without the variable, the child would have had a database of its own name. */
void access_report_child(const char *program, Problem problem)
{
    if (setting(SETTING_DATABASE))
        report("", program, problem);
    else
        guest_complain("", program, problem);
}
