/* Floats as the shortest digits that read back exactly: 2.0, -0.0, 0.33333334, 1e-07, NaN, -Infinity. The exponent
 * form is used below 1e-4 and from 1e16. */
#pragma once

#include <stddef.h>

#define NUMBER_TEXT_SIZE 40

#ifdef __cplusplus
extern "C" {
#endif

/* Each returns the length, and writes no NUL. */
size_t number_format_double(double value, char text[NUMBER_TEXT_SIZE]);
size_t number_format_float(float value, char text[NUMBER_TEXT_SIZE]);

#ifdef __cplusplus
}
#endif
