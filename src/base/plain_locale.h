/* Numbers are read and written with a decimal point, whatever the user's locale.
 *
 * We never call setlocale, but a driver may, and that changes the whole process. A thread that has
 * a locale of its own is out of its reach, so each of ours calls this first. */
#ifndef KR_BASE_PLAIN_LOCALE_H
#define KR_BASE_PLAIN_LOCALE_H

#include <locale.h>

/* The C locale is built into the library, so nothing is allocated and nothing can fail. */
static inline void kr_use_plain_locale(void)
{
    uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

#endif
