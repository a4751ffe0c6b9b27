/* Strings for lists and for people. */
#pragma once

/* For g_ptr_array_sort() and qsort(): orders by bytes. */
int strings_compare(const void *a, const void *b);

/* The same, but day9 comes before day10. */
int strings_compare_naturally(const void *a, const void *b);

/* Names and values may hold any byte. The result can neither break a line nor steer a terminal. */
char *printable(const char *text);
