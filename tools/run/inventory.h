/* Storing what a survey has found, with what the sources are like at this moment. */
#ifndef BLKFLOW_RUN_INVENTORY_H
#define BLKFLOW_RUN_INVENTORY_H

#include "tools/model/survey.h"

/* Adds to the survey's trees those of the sources of the programs that it has found. */
void follow_sources(Survey *survey);

/* Appends its files and the headers of their projects, for a command that began at `start_ns`. */
Problem store_put_survey(Store *store, Survey *survey, Key origin, int64_t start_ns);

#endif
