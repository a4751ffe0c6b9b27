/* Floats as the shortest digits that read back exactly: 2.0, -0.0, 0.33333334, 1e-07, NaN, -Infinity. The exponent
 * form is used below 1e-4 and from 1e16. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define NUMBER_TEXT_SIZE 40

#ifdef __cplusplus
extern "C" {
#endif

/* Each returns the length, and writes no NUL. */
size_t number_format_double(double value, char text[NUMBER_TEXT_SIZE]);
size_t number_format_float(float value, char text[NUMBER_TEXT_SIZE]);

/* The nearest numbers to 0.DIGITS times ten to the power of `scale`; infinite past their range. */
void number_parse(const char *digits, size_t count, int scale, double *value, float *single);

/* Whether a positive number prints as these digits, which have no zero at either end. */
bool number_has_digits(double value, const char *digits, size_t count);

#ifdef __cplusplus
}
#endif
