#include "config.h"

#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "observe/functions/capture.h"

bool capture_thread(pid_t tid, void *buffer)
{
    struct capture *capture = buffer;
    struct user_regs_struct r;

    if (ptrace(PTRACE_GETREGS, tid, NULL, &r) != 0)
        return false;

    const uint64_t registers[REGISTERS] = {r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi,
                                           r.rbp, r.rsp, r.r8,  r.r9,  r.r10, r.r11,
                                           r.r12, r.r13, r.r14, r.r15, r.rip};
    struct iovec local = {capture->stack, sizeof capture->stack};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    struct iovec remote = {(void *)(r.rsp - RED_ZONE_BYTES), sizeof capture->stack};
    /* The read ends with the stack, so a shallow one is quick to copy. */
    ssize_t size = process_vm_readv(tid, &local, 1, &remote, 1, 0);

    memcpy(capture->registers, registers, sizeof registers);
    capture->is_in_call = (int64_t)r.orig_rax >= 0;
    capture->size = size > 0 ? (size_t)size : 0;
    return true;
}

bool capture_read(const struct capture *capture, uint64_t address, uint64_t *word)
{
    uint64_t at = address - (capture->registers[REGISTER_SP] - RED_ZONE_BYTES);

    if (capture->size < sizeof *word || at > capture->size - sizeof *word)
        return false;
    memcpy(word, capture->stack + at, sizeof *word);
    return true;
}
