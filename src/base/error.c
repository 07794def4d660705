#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void kr_error_set(kr_error *error, const char *format, ...)
{
    kr_error fresh; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    memcpy(error->message, fresh.message, strlen(fresh.message) + 1);
}

void kr_error_add_context(kr_error *error, const char *format, ...)
{
    char context[KR_MESSAGE_BYTES / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    kr_error_set(error, "%s: %s", context, error->message);
}
