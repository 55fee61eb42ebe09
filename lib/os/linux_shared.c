/* Shared files on Linux. After a file has been created, its writer needs only mremap, mprotect,
 * munmap and futex, so it works under a seccomp filter and with every descriptor closed.
 *
 * The file is sparse and very long. Enlarging a mapping with mremap() maps more of its file, so
 * one granule stays mapped past the last part, as a cursor from which to reach the next. The cursor
 * is inaccessible, or mlockall() would fill the holes that it passes over. */
#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/internal.h"
#include "os/os.h"
#include "os/shared.h"

#define LONGEST_FILE (UINT64_C(1) << 40)

enum {
    GRANULE = STW_OS_GRANULE,
    SMALLEST_PAGE = 4096,
    /* From <linux/futex.h>, which a musl compiler may lack. */
    WAKE_OP_PRIVATE = 133,
    OP_ADD_ZERO = 1 << 28,
};

const bool stw_os_shared_is_sparse = true;

/* Returns the length that the file was given, or 0. Passing RLIMIT_FSIZE would raise SIGXFSZ. */
static uint64_t lengthen(int fd)
{
    struct rlimit limit;
    uint64_t size = LONGEST_FILE;

    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size)
        size = limit.rlim_cur;
    while (size >= GRANULE && ftruncate(fd, (off_t)size) != 0)
        size /= 16;
    return size >= GRANULE ? size : 0;
}

/* Maps `size` further bytes, and leaves the cursor after them. */
static bool advance(struct stw_os_shared *file, char **cursor, size_t size)
{
    char *larger = mremap(*cursor, GRANULE, size + GRANULE, MREMAP_MAYMOVE);

    if (larger == MAP_FAILED)
        return false;
    *cursor = larger + size;
    file->offset += size;
    return true;
}

bool stw_os_shared_adopt(struct stw_os_shared *file, int fd)
{
    /* The mappings keep this lock after the descriptor is closed, until the last exit or exec. */
    uint64_t size = flock(fd, LOCK_EX | LOCK_NB) == 0 ? lengthen(fd) : 0;
    char *first = size ? mmap(NULL, 2 * (size_t)GRANULE, PROT_NONE, MAP_SHARED, fd, 0) : MAP_FAILED;

    close(fd);
    if (first == MAP_FAILED)
        return false;
    if (mprotect(first, SMALLEST_PAGE, PROT_READ | PROT_WRITE) != 0 ||
        !stw_os_shared_commit(first, SMALLEST_PAGE)) {
        munmap(first, 2 * (size_t)GRANULE);
        return false;
    }
    *file = (struct stw_os_shared){first, first + GRANULE, GRANULE, size, NULL};
    return true;
}

bool stw_os_shared_create(struct stw_os_shared *file, const char *path)
{
    int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (fd < 0)
        return false;
    if (!stw_os_shared_adopt(file, fd))
        unlink(path);
    return file->first != NULL;
}

/* A child that was forked while another thread was moving the cursor does not know where it is. */
static char *make_cursor(struct stw_os_shared *file)
{
    char *cursor = mremap(file->first, 0, GRANULE, MREMAP_MAYMOVE);

    file->offset = 0;
    return cursor != MAP_FAILED && mprotect(cursor, GRANULE, PROT_NONE) == 0 ? cursor : NULL;
}

/* Passes over what other processes have taken, in shorter strides if address space is short. */
static bool skip_to(struct stw_os_shared *file, char **cursor, uint64_t offset)
{
    for (size_t most = SIZE_MAX / 64 + 1; file->offset < offset && most >= GRANULE;) {
        size_t stride = offset - file->offset < most ? (size_t)(offset - file->offset) : most;

        if (advance(file, cursor, stride))
            munmap(*cursor - stride, stride);
        else
            most = stride / 2 / GRANULE * GRANULE;
    }
    return file->offset == offset;
}

void *stw_os_shared_map(struct stw_os_shared *file, uint64_t offset, size_t size)
{
    if (offset + size > file->size)
        return NULL;

    char *cursor = file->cursor ? file->cursor : make_cursor(file);

    file->cursor = NULL;

    bool mapped = cursor && skip_to(file, &cursor, offset) && advance(file, &cursor, size) &&
                  mprotect(cursor - size, size, PROT_READ | PROT_WRITE) == 0;

    atomic_thread_fence(memory_order_release);
    file->cursor = cursor;
    return mapped ? cursor - size : NULL;
}

/* The kernel adds zero to a word in each page. Where the process's own write would raise SIGBUS,
 * the kernel's fails with EFAULT. MADV_POPULATE_WRITE does the same, but only since Linux 5.14. */
bool stw_os_shared_commit(void *memory, size_t size)
{
    static int no_waiters;

    for (char *page = (char *)memory - (uintptr_t)memory % SMALLEST_PAGE;
         page < (char *)memory + size; page += SMALLEST_PAGE)
        if (syscall(SYS_futex, &no_waiters, WAKE_OP_PRIVATE, 0, NULL, page, OP_ADD_ZERO) < 0)
            return false;
    return true;
}

/* On a stacked file system, such as overlayfs, a mapping holds the lower file and not the lock. */
static bool mappings_keep_locks(int fd)
{
    /* tmpfs, ext2 to ext4, XFS, Btrfs, ZFS and NFS, as statfs(2) has them. */
    static const uint32_t types[] = {0x01021994, 0xef53,     0x58465342,
                                     0x9123683e, 0x2fc12fc1, 0x6969};
    struct statfs system;

    if (fstatfs(fd, &system) != 0)
        return false;
    for (size_t i = 0; i < STW_COUNT(types); i++)
        if (types[i] == (uint32_t)system.f_type)
            return true;
    return false;
}

enum stw_writers stw_os_shared_writers(int fd, int64_t creator)
{
    (void)creator;
    if (flock(fd, LOCK_SH | LOCK_NB) != 0)
        return STW_WRITERS_ALIVE;
    return mappings_keep_locks(fd) ? STW_WRITERS_GONE : STW_WRITERS_UNKNOWN;
}

int64_t stw_os_shared_next_data(int fd, int64_t offset)
{
    return lseek(fd, offset, SEEK_DATA);
}

void stw_os_shared_discard(int fd, int64_t offset, int64_t size)
{
    struct stat file;

    if (fstat(fd, &file) == 0 && file.st_nlink == 1)
        fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, size);
}
