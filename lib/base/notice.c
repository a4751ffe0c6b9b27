#include "base/notice.h"

static NoticeHandler current_handler;

void notice_set_handler(NoticeHandler handler)
{
    current_handler = handler;
}

void notice(NoticeKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (current_handler)
        current_handler(kind, message);
}
