/* Without abstract sockets, the run's directory is the only way in. */
#include "config.h"

#include "ledger/request.h"

int stw_request_file(enum stw_request request, struct stw_reply *reply)
{
    (void)request;
    (void)reply;
    return -1;
}

void stw_leave_unreached_sign(void)
{
}
