/* Building, running and reporting on one program, by the commands that a user would type. */
#ifndef BLKFLOW_QUALIFY_TRIAL_H
#define BLKFLOW_QUALIFY_TRIAL_H

#include "tools/process/shell.h"
#include "tools/qualify/setup.h"
#include "tools/qualify/subjects.h"

/* Makes the checks of each rule whose need is met, or sets the subject's problem. All files stay in
 * a folder of the subject's name, with the commands and their output in steps.log. It is false only
 * if that cannot be written, or after an interrupt. */
bool try_subject(Subject *subject, const Setup *setup, Supervisor *supervisor, GError **error);

#endif
