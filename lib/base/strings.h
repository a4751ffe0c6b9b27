/* Lists of strings. */
#pragma once

#include <string.h>

/* For g_ptr_array_sort() and qsort(): orders by bytes. */
static inline int strings_compare(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}
