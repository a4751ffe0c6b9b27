/* A server's reply to any of our calls, and a result block by itself. */
#include "iotdb/reply.h"
#include "input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    GError *error = NULL;
    check_outcome(reply_check_frame((Bytes){ data, size }, &error), &error);
    check_outcome(reply_check_block((Bytes){ data, size }, &error), &error);
    return 0;
}
