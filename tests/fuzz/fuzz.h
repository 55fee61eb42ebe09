/* What the fuzz targets share. */
#ifndef FUZZ_H
#define FUZZ_H

#include "model/model.h"

/* libFuzzer calls this with each input. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Writes the report in every format. Aborts if its JSON cannot be read, or reads as another. */
void write_and_read_back(const struct stw_report *report);

#endif
